"""A fix changes how the job is profiled, and nothing else."""

import json
import unittest

from trees import PROFSIM, Tree

HEAD = """\
import argparse, os, torch
from torch.profiler import profile, schedule, tensorboard_trace_handler
model = torch.nn.Linear(4, 1)
opt = torch.optim.SGD(model.parameters(), lr=0.1)
def work():
    loss = model(torch.ones(4)).sum()
    loss.backward()
    return loss
"""
TENSORBOARD = 'tensorboard_trace_handler("tb")'
LENGTHS = ("--set", "data.train=8", "--set", "data.val=2")
MEGATRON = "torchrun pretrain_gpt.py --train-iters 100 --profile --use-pytorch-profiler "
HYDRA_TRAINER = """\
_target_: lightning.pytorch.Trainer
max_epochs: 1
profiler:
  _target_: lightning.pytorch.profilers.PyTorchProfiler
  schedule: {_target_: torch.profiler.schedule, wait: 50, warmup: 2, active: 3, repeat: 1}
"""


def loop(numbers="wait=1, warmup=1, active=3, repeat=1", handler=TENSORBOARD, before="", body="", after=""):
    return (
        f"{HEAD}{before}with profile(schedule=schedule({numbers}), on_trace_ready={handler}) as prof:\n"
        f"    for i in range(12):\n        work()\n{body}        prof.step()\n{after}"
    )


def nested(text):
    return "trainer:\n" + "".join(f"  {line}\n" for line in text.splitlines())


class Fixes(Tree):
    def fix(self, files, *words):
        """The files that changed, after `check --fix` on the first."""
        self.write(files)
        run = self.command(PROFSIM, "check", "--fix", "--format", "json", next(iter(files)), *words)
        self.assertIn(run.returncode, (0, 1), run.stdout + run.stderr)
        self.report = json.loads(run.stdout)
        now = {name: (self.root / name).read_text() for name in files}
        return {name: text for name, text in now.items() if text != files[name]}

    def left(self, files, reason, *words):
        self.assertEqual(self.fix(files, *words), {})
        self.assertRegex(" ".join(one.get("by_hand", "") for one in self.report["findings"]), reason)

    def traces(self):
        return [trace["batches"] for trace in self.report["traces"]]


class TheRun(Fixes):
    def test_the_window_moves_and_the_length_stays(self):
        script = MEGATRON + "--profile-step-start 50000 --profile-step-end 50002\n"
        self.assertIn("--train-iters 100 ", self.fix({"a.sh": script})["a.sh"])
        self.assertEqual(self.traces(), [["train:96-97"]])
        titan = "[profiling]\nenable_profiling = true\nprofile_freq = 5000\n[training]\nsteps = 50\n"
        self.assertEqual(self.fix({"a.toml": titan}), {"a.toml": titan.replace("5000", "50")})

    def test_a_change_to_the_run_is_said_last_and_in_words(self):
        self.write({"a.sh": MEGATRON + "--profile-step-start 500 --profile-step-end 502\n"})
        report = self.command(PROFSIM, "check", "a.sh", "--format", "json").stdout
        self.assertRegex(report, r"move the window.*\. Or run to the end of the window \(train_iters=502\)")

    def test_validation_and_the_sanity_check_stay(self):
        for wait in range(1, 9):
            for active in (2, 6):
                trainer = HYDRA_TRAINER.replace("50", str(wait)).replace("active: 3", f"active: {active}")
                changed = self.fix({"a.yaml": nested(trainer.replace("epochs: 1", "epochs: 5"))}, *LENGTHS)
                for text in changed.values():
                    self.assertRegex(
                        text, r"\Atrainer:\n  _target_: \S+\n  max_epochs: 5\n  profiler:\n(    .*\n)*\Z"
                    )
                    self.assertIn(f"active: {active}", text)

    def test_a_trainers_own_option_is_left_though_it_is_refused(self):
        fit = "seed_everything: 1\ntrainer:\n  max_epochs: 1\n  profiler: pytorch\n  "
        self.left(
            {"a.yaml": fit + "val_check_interval: 500\n"},
            "more than how",
            "--set",
            "data.train=8",
            "--set",
            "data.val=8",
        )
        self.left({"a.yaml": fit + "barebones: true\n"}, "only the profiler's settings", *LENGTHS)
        script = MEGATRON + "--train-samples 800\n"
        self.left({"a.sh": script}, "only the profiler's settings")

    def test_profiling_is_not_turned_off(self):
        self.left(
            {"a.yaml": "seed_everything: 1\ntrainer: {max_epochs: 1, profiler: kineto}\n"},
            "only the",
            *LENGTHS,
        )
        script = "torchrun -m torchtitan.train --training.steps 20 --profiling.enable_profiling true\n"
        self.assertEqual(self.fix({"a.sh": script}), {"a.sh": script.replace(" true", "")})


class Values(Fixes):
    PARSER = (
        "parser = argparse.ArgumentParser()\n"
        'parser.add_argument("--warmup", type=int, default=50)\nargs = parser.parse_args()\n'
    )
    BY_FLAG = "wait=1, warmup=args.warmup, active=3, repeat=1"

    def test_a_flags_default_changes_only_if_nothing_else_can_read_it(self):
        text = loop(self.BY_FLAG, before=self.PARSER)
        self.assertEqual(
            self.fix({"a.py": text}),
            {"a.py": text.replace("default=50", "default=1")},
        )
        for use in (
            "dict(**vars(args))",
            "args.__dict__",
            'getattr(args, "warm" + "up")',
            "args.warmup",
            "[args]",
        ):
            self.left(
                {"a.py": loop(self.BY_FLAG, before=f"{self.PARSER}other = {use}\n")}, "other code may read"
            )

    def test_a_constant_changes_only_if_nothing_else_can_read_it(self):
        text = loop("wait=PAUSE, warmup=1, active=3, repeat=1", before="PAUSE = 50\n")
        self.assertEqual(self.fix({"a.py": text}), {"a.py": text.replace("PAUSE = 50", "PAUSE = 1")})
        self.left({"a.py": text + "rate = 1 / PAUSE\n"}, "other code may read")
        self.left({"a.py": text + "config = dict(globals())\n"}, "other code may read")
        self.left({"a.py": text, "b.py": "from a import PAUSE\n"}, "other code may read")
        self.left({"c.py": "import a\n", "a.py": text}, "other code may read")

    def test_a_shared_dict_stays(self):
        table = "NUMBERS = dict(wait=50, warmup=1, active=3, repeat=1)\n"
        self.assertIn("wait=1", self.fix({"a.py": loop("**NUMBERS", before=table)})["a.py"])
        self.left({"a.py": loop("**NUMBERS", before=table, after='print(NUMBERS["wait"])\n')}, "elsewhere")

    def test_a_variable_of_a_script_stays(self):
        script = (
            f"START=500\n{MEGATRON}--lr-warmup-iters $START --profile-step-start $START "
            "--profile-step-end 502\n"
        )
        self.left({"a.sh": script}, "without changing something else")

    def test_a_reference_in_either_direction_stays(self):
        self.left(
            {"a.yaml": "pause: 50\n" + nested(HYDRA_TRAINER.replace("50", "'${pause}'"))},
            "refers to",
            *LENGTHS,
        )
        reader = "model: {patience: '${trainer.profiler.schedule.wait}'}\n"
        self.left({"a.yaml": reader + nested(HYDRA_TRAINER)}, "refers to", *LENGTHS)
        self.assertTrue(
            self.fix({"a.yaml": "wait: 1\nmodel: {patience: '${wait}'}\n" + nested(HYDRA_TRAINER)}, *LENGTHS)
        )

    def test_a_config_that_other_experiments_share_stays(self):
        tree = {
            "train.yaml": "defaults: [{trainer: default}, {experiment: null}, _self_]\n",
            "trainer/default.yaml": HYDRA_TRAINER,
        }
        self.assertEqual(list(self.fix(tree, *LENGTHS)), ["trainer/default.yaml"])
        tree |= {f"experiment/{name}.yaml": "# @package _global_\nseed: 1\n" for name in "ab"}
        self.left(tree, "trainer/default.yaml may be shared", *LENGTHS, "--", "experiment=a")
        tree["experiment/a.yaml"] += "trainer: {profiler: {schedule: {wait: 60, warmup: 2}}}\n"
        self.assertEqual(
            list(self.fix(tree, "--set", "data.train=8", "--set", "data.val=0", "--", "experiment=a")),
            ["experiment/a.yaml"],
        )

    def test_a_file_that_other_scripts_read_stays(self):
        launch = "torchrun -m torchtitan.train --job.config_file base.toml\n"
        files = {
            "a.sh": launch,
            "base.toml": "[profiling]\nenable_profiling = true\nprofile_freq = 90\n[training]\nsteps = 50\n",
        }
        self.assertEqual(list(self.fix(files)), ["base.toml"])
        self.left(files | {"b.sh": launch}, "such as that of b.sh")


class Statements(Fixes):
    SAVES = (
        'def ready(p):\n    p.export_chrome_trace("out/trace.json")\n'
        '    torch.save(model.state_dict(), "model.pt")\n'
    )

    def test_a_handler_that_overwrites_is_kept_and_numbers_its_files(self):
        text = loop("wait=1, warmup=1, active=2, repeat=3", "ready", 'os.makedirs("out")\n' + self.SAVES)
        numbered = text.replace('"out/trace.json"', 'f"out/trace_{p.step_num}.json"')
        self.assertEqual(self.fix({"a.py": text}), {"a.py": numbered})
        self.assertEqual(len(self.traces()), 3)
        self.left({"a.py": text + 'print(open("out/trace.json").read())\n'}, "may read the file")

    def test_a_handler_that_does_more_than_profile_runs_when_it_did(self):
        self.left(
            {"a.py": loop("wait=50, warmup=1, active=2, repeat=1", "ready", self.SAVES)}, "more than profile"
        )
        text = loop("wait=50, warmup=1, active=2, repeat=1", "ready", "from hooks import ready\n")
        self.left(
            {"a.py": text, "hooks.py": "import torch\nmodel = torch.nn.Linear(1, 1)\n" + self.SAVES},
            "hooks.py:3",
        )

    def test_a_new_handler_writes_where_the_export_did(self):
        text = loop(
            "wait=1, warmup=1, active=2, repeat=3",
            "None",
            'os.makedirs("out")\n',
            after='prof.export_chrome_trace("out/t.json")\n',
        )
        self.assertIn('tensorboard_trace_handler("out")', self.fix({"a.py": text})["a.py"])

    def test_a_statement_that_does_more_than_profile_stays(self):
        inner = (
            "        if i == 3:\n            with profile() as detail:\n                work()\n"
            "            print({})\n"
        )
        self.left(
            {"a.py": loop(body=inner.format("work().item(), detail.key_averages()"))}, "more than profile"
        )
        self.left({"a.py": loop(body=inner.format("i, detail.key_averages()"))}, "more than profile")
        self.assertIn(
            "record_function", self.fix({"a.py": loop(body=inner.format("detail.key_averages()"))})["a.py"]
        )

    def test_a_job_that_acts_on_the_step_number_gets_no_step(self):
        text = loop(body="        if prof.step_num == 7: break\n").replace("        prof.step()\n", "")
        self.left({"a.py": text}, "acts on the profiler's step_num")

    def test_the_window_keeps_its_size(self):
        self.fix({"a.py": loop("wait=50, warmup=1, active=10, repeat=1")})
        self.assertEqual(self.traces(), [["train:2-11"]])
        self.left({"a.py": loop("wait=0, warmup=1, active=20, repeat=1")}, "size of your window")

    def test_a_step_for_each_epoch_moves_to_the_batches(self):
        steps = HEAD + "def train_step():\n    return work()\n"
        for wait, epochs in ((1, 2), (1, 3), (20, 10), (500, 3)):
            for imports, call in (
                ("from steps import train_step as run", "run()"),
                ("import steps", "steps.train_step()"),
            ):
                made = (
                    f"profile(schedule=schedule(wait={wait}, warmup=1, active=3, repeat=1), "
                    f"on_trace_ready={TENSORBOARD})"
                )
                text = (
                    f"from torch.profiler import *\n{imports}\nwith {made} as prof:\n"
                    f"    for epoch in range({epochs}):\n"
                    f"        for i in range(20):\n            {call}\n        prof.step()\n"
                )
                self.assertIn(
                    f"{call}\n            prof.step()\n", self.fix({"a.py": text, "steps.py": steps})["a.py"]
                )
                first = wait + 1 if wait < 500 else 2
                self.assertEqual(self.traces(), [[f"train:{first}-{first + 2}"]])

    def test_a_loop_in_another_file_is_not_answered_with_a_window_of_epochs(self):
        made = (
            f"profile(schedule=schedule(wait=5, warmup=1, active=1, repeat=1), on_trace_ready={TENSORBOARD})"
        )
        text = (
            f"from torch.profiler import *\nimport steps\nwith {made} as prof:\n"
            "    for _ in range(4):\n        steps.epoch()\n        prof.step()\n"
        )
        self.left(
            {"a.py": text, "steps.py": HEAD + "def epoch():\n    for _ in range(20):\n        work()\n"},
            "in another file",
        )

    def test_a_step_for_each_accumulation_stays(self):
        text = loop(
            "wait=50, warmup=1, active=3, repeat=1",
            body="        for _ in range(7):\n            work()\n        opt.step()\n",
        )
        self.assertEqual(self.fix({"a.py": text}), {"a.py": text.replace("wait=50", "wait=1")})


if __name__ == "__main__":
    unittest.main()
