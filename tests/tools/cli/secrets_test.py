"""No output but a diff copies a secret. Each one here is made up, and has no telling name."""

import sys
import unittest

from trees import NEVER_STEPS, PROFSIM, Tree, notebook

S = "zq7Canary"
URL = f"s3://me:{S}/x@bucket/run?sig={S}"
LENGTHS = ["--set", "data.train=8", "--set", "data.val=0"]
MEGATRON = f"A={S} torchrun pretrain_gpt.py --a {S} --train-iters 9 --b={S} "
WINDOW = "--profile --use-pytorch-profiler --profile-step-start {} --c " + S + " --profile-step-end {}"
SCHEDULE = "{_target_: torch.profiler.schedule, wait: 50, warmup: 1, active: 3, repeat: 1}"
PROFILER = (
    f"{{_target_: lightning.pytorch.profilers.PyTorchProfiler, dirpath: '{URL}', schedule: {SCHEDULE}}}"
)
HYDRA = (
    f"{{a: {S}, trainer: {{_target_: lightning.pytorch.Trainer, max_epochs: 1, profiler: "
    f"{PROFILER}}}, b: {S}}} # {S}\n"
)
CLI = (
    f"a: {S}\nseed_everything: 1\ntrainer:\n  max_epochs: 1\n  profiler:\n    class_path: PyTorchProfiler\n"
    f"    init_args: {{dirpath: '{URL}'}}\n"
    f"    dict_kwargs: {{wait: 2, warmup: 1, active: 2, a: {S}, b: [{S}]}} # {S}\n"
)
PROGRAM = NEVER_STEPS.replace("as prof:", f'as prof, open("{S}"):  # {S}').replace('"log"', f'"{URL}"')
LATE = (
    PROGRAM.replace("wait=2", "wait=50").replace("repeat=1)", f"repeat=1); a = '{S}'")
    + "        prof.step()\n"
)

JOBS = [
    ({"a.sh": MEGATRON + WINDOW.format(50, 52)}, []),
    ({"a.sh": MEGATRON + WINDOW.format(2, 4) + f" --tensorboard-dir '{URL}'"}, []),
    ({"a.sh": MEGATRON + WINDOW.format(f"$(curl -u {S} a)", 4)}, []),
    ({"a.sh": MEGATRON + f"--bf16 $(curl -u {S} a)"}, []),
    ({"a.sh": MEGATRON}, []),
    ({"a.sh": f"""vllm serve m --a {S} --profiler-config '{{"profiler": "torch"}}' --b {S}"""}, LENGTHS[:2]),
    ({"a.sh": f"python verl.py a={S} profiler.steps=3 --b {S}"}, []),
    ({}, ["--", *(MEGATRON + WINDOW.format(50, 52)).split()]),
    ({"a.yaml": HYDRA}, LENGTHS),
    ({"a.yaml": HYDRA.replace("wait: 50", "wait: 1")}, LENGTHS),
    ({"a.yaml": HYDRA}, [*LENGTHS, "--", f"a={S}", f"c={S}", "trainer.profiler.schedule.wait=60"]),
    (
        {"a.yaml": "defaults: [_self_]\n" + f"trainer: {{max_epochs: 1, profiler: {PROFILER}}}\n"},
        [*LENGTHS, "--", f"c={S}"],
    ),
    ({"a.yaml": HYDRA}, [*LENGTHS, "--", f"a={S}(("]),
    ({"a.yaml": CLI}, LENGTHS),
    ({"a.yaml": f"a: {S}\nseed_everything: 1\ntrainer: {{max_epochs: 1}}\n"}, LENGTHS),
    ({"a.yaml": "host: loop\nloop: {steps: 2}\n"}, ["--", f"--a={S}"]),
    (
        {"a.yaml": f"host: loop\nloop: {{steps: 2}}\ndescription: Captured from a --b {S}\norigins: {{}}\n"},
        [],
    ),
    (
        {
            "a.toml": f'[job]\ndump_folder = "{URL}"\n[profiling]\nenable_profiling = true # {S}\n'
            "[training]\nsteps = 20\n"
        },
        [],
    ),
    ({".env": f"A={S}\n"}, []),
    ({"a.py": PROGRAM}, ["--", "--a", S]),
    ({"a.py": LATE}, ["--set", f"env.A={S}"]),
    ({"a.ipynb": notebook(LATE)}, []),
    ({"a.py": NEVER_STEPS + f'        raise OSError("no access for {S}")\n'}, []),
    ({"a.py": "import data\n" + NEVER_STEPS.replace("range(20)", f'data.load("{S}")')}, []),
]
COMMANDS = [
    *(["check", "--show-config", "--format", form] for form in ("text", "json", "github", "sarif", "html")),
    *(["suggest", "--want", "train:4-5", "--format", form] for form in ("text", "json")),
    ["repro"],
    ["fuzz", "--cases", "30", "--seed", "1", "--out", "found"],
    ["check", "--fix"],
    ["check", "--fix", "--format", "json"],
]


class Secrets(Tree):
    def require_none(self, *words):
        run = self.command(PROFSIM, *words)
        self.assertIn(run.returncode, (0, 1, 2, 3, 127))
        self.assertEqual([line for line in (run.stdout + run.stderr).splitlines() if S in line], [], words)

    def test_no_report_quotes_one(self):
        for files, words in JOBS:
            with self.subTest(files=files, words=words):
                self.setUp()
                for command in COMMANDS:
                    self.write(files)
                    self.require_none(*command, *files, *words)
                self.write(files)
                for form in ("text", "json", "github", "sarif"):
                    self.require_none("scan", "--format", form)
                for found in self.root.glob("found/*"):
                    self.assertNotIn(S, found.read_text())

    def test_what_the_answer_needs_is_still_quoted(self):
        self.write({"a.sh": MEGATRON + WINDOW.format(2, 4) + f" --tensorboard-dir '{URL}'", "a.py": PROGRAM})
        self.assertIn("s3://...@bucket/run", self.profsim("check", "a.sh").stdout)
        self.assertIn(
            "6 | with profile(schedule=plan, on_trace_ready=", self.profsim("check", "a.py", status=1).stdout
        )

    def test_explain_does_not_repeat_the_log(self):
        for form in ("text", "json"):
            self.require_none("explain", f"{S} RuntimeError: Trace is already saved. {S}", "--format", form)

    def test_a_diff_has_whole_lines(self):
        self.write({"a.sh": MEGATRON + WINDOW.format(50, 52) + "\n"})
        self.assertIn("\n-" + MEGATRON, self.profsim("check", "a.sh", "--diff", status=1).stdout)

    def test_a_capture_holds_no_command(self):
        self.require_none("watch", "--", "env", f"A={S}", sys.executable, "-c", "", "--b", S)
        self.assertNotIn(S, (self.root / "profsim-capture/rank0.yaml").read_text())
        self.require_none("watch", "--", f"A={S}", "python")


if __name__ == "__main__":
    unittest.main()
