"""Origins, messages and limits, which beside_hydra.py does not reach: composition_test.py PROFSIM."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROFSIM = Path(sys.argv.pop(1)).resolve()
PROJECT = {
    "conf/train.yaml": """# @package _global_
defaults: [_self_, trainer: usual, model: small, debug: null]
seed: 1
""",
    "conf/trainer/usual.yaml": "_target_: lightning.Trainer\nmax_epochs: 1\nlimit_val_batches: 0\n",
    "conf/trainer/short.yaml": "defaults: [usual]\nmax_steps: 4\n",
    "conf/model/small.yaml": "width: 8\n",
    "conf/debug/trace.yaml": "# @package _global_\ntrainer:\n  profiler: pytorch\n",
    "conf/debug/late.yaml": """# @package _global_
trainer:
  profiler:
    _target_: lightning.pytorch.profilers.PyTorchProfiler
    schedule: {_target_: torch.profiler.schedule, wait: 6, warmup: 1, active: 2, repeat: 3}
""",
    "src/train.py": """import hydra
open("ran", "w")

@hydra.main(
    version_base=None, config_path="../conf", config_name="train.yaml"
)
def main(config): ...
""",
}


class Project(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.write(PROJECT)

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)

    def check(self, words, *flags, **options):
        command = [PROFSIM, "check", "--set", "data.train=20", *flags, *words.split()]
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120, **options)
        self.assertFalse((self.folder / "ran").exists())
        return run

    def traces(self, words):
        run = self.check(words, "--format", "json")
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return [batches for trace in json.loads(run.stdout)["traces"] for batches in trace["batches"]]

    def assert_ends(self, words, code, message):
        run = self.check(words)
        self.assertEqual(run.returncode, code, run.stdout + run.stderr)
        self.assertIn(message, " ".join((run.stdout + run.stderr).split()))

    def script(self, text):
        self.write({"scripts/job.sh": f"#!/bin/bash\n{text}\n"})
        return "scripts/job.sh"


class Composing(Project):
    def test_choices_and_overrides_follow_the_dashes(self):
        self.assertEqual(self.traces("conf/train.yaml"), [])
        self.assertEqual(self.traces("conf/train.yaml -- debug=trace"), ["train:2-4"])
        self.assertEqual(
            self.traces("conf/train.yaml -- debug=late trainer.profiler.schedule.wait=3"), ["train:4-5"]
        )

    def test_a_value_keeps_its_file_and_line(self):
        self.assert_ends("conf/train.yaml -- debug=late", 0, "conf/debug/late.yaml:5:")
        shown = self.check("conf/train.yaml -- trainer=short debug=late", "--show-config").stdout
        self.assertRegex(shown, r"trainer\.max_steps = 4 +conf/trainer/short\.yaml:2")
        self.assertRegex(shown, r"trainer\.max_epochs = 1 +conf/trainer/usual\.yaml:2")

    def test_a_file_of_a_group_is_that_choice(self):
        self.assertEqual(self.traces("conf/debug/trace.yaml"), ["train:2-4"])
        self.assertEqual(self.traces("conf/train.yaml conf/debug/late.yaml"), ["train:7-8"])
        self.assert_ends("conf/debug/trace.yaml", 0, "conf/train.yaml -- debug=trace")

    def test_a_file_of_an_unlisted_group_is_added(self):
        choices = "# @package _global_\ndefaults: [override /debug: late]"
        self.write({"conf/experiment/paper.yaml": choices})
        self.assertEqual(self.traces("conf/train.yaml conf/experiment/paper.yaml"), ["train:7-8"])

    def test_a_header_that_comes_too_late_is_named(self):
        self.write({"conf/debug/trace.yaml": "# Mine.\n" + PROJECT["conf/debug/trace.yaml"]})
        said = " ".join(self.check("conf/train.yaml -- debug=trace").stdout.split())
        self.assertIn("Hydra ignores the '# @package' line in conf/debug/trace.yaml", said)

    def test_an_overlay_alone_is_not_a_job(self):
        self.write({"trace.yaml": PROJECT["conf/debug/trace.yaml"]})
        self.assert_ends("trace.yaml", 3, "not the whole job")
        self.assert_ends("trace.yaml -- --config-name trace", 3, "data.val")
        self.assertEqual(self.traces("conf/train.yaml trace.yaml"), ["train:2-4"])
        (self.folder / "conf/train.yaml").rename(self.folder / "conf/one.yaml")
        self.write({"conf/two.yaml": PROJECT["conf/train.yaml"]})
        self.assert_ends("conf/debug/trace.yaml", 3, "profsim check conf/one.yaml -- debug=trace")

    def test_where_hydra_would_stop_nothing_is_predicted(self):
        for words, message in {
            "debug=trcae": "did you mean 'trace'",
            "trainer.profiler=pytorch": "write + before",
            "+seed=2": "has a value already",
            "+debug=trace": "listed twice",
            "debug=null": "write ~debug",
            "seed=1,2": "needs --multirun",
            "seed=a=b": "cannot parse",
        }.items():
            with self.subTest(words):
                self.assert_ends(f"conf/train.yaml -- {words}", 3, message)

    def test_a_sweep_is_unknown_only_where_it_matters(self):
        self.assertEqual(self.traces("conf/train.yaml -- -m debug=trace seed=1,2"), ["train:2-4"])
        self.assert_ends("conf/train.yaml -- -m debug=trace,late", 3, "does not settle")
        self.assert_ends(
            "conf/train.yaml -- -m debug=trace trainer.max_epochs=range(1,3)", 3, "trainer.max_epochs"
        )
        sweep = "hydra: {mode: MULTIRUN, sweeper: {params: {trainer.max_epochs: 'choice(1, 2)'}}}\n"
        self.write({"conf/debug/trace.yaml": PROJECT["conf/debug/trace.yaml"] + sweep})
        self.assert_ends("conf/train.yaml -- debug=trace", 3, "trainer.max_epochs")

    def test_a_config_that_is_not_there_may_add_a_profiler(self):
        (self.folder / "conf/model/small.yaml").unlink()
        self.assert_ends("conf/train.yaml -- debug=trace", 3, "--cfg job |")
        (self.folder / "conf/model").rmdir()
        self.assertEqual(self.traces("conf/train.yaml -- debug=trace"), ["train:2-4"])
        self.assert_ends("conf/train.yaml", 3, "model/small.yaml")

    def test_the_search_path_is_followed_or_doubted(self):
        primary = PROJECT["conf/train.yaml"].replace("debug: null", "optional extra: late")
        self.write({"lib/more/extra/late.yaml": PROJECT["conf/debug/late.yaml"]})
        self.write({"conf/train.yaml": primary + "hydra: {searchpath: ['pkg://lib.more']}"})
        self.assertEqual(self.traces("conf/train.yaml"), ["train:7-8"])
        self.write({"conf/train.yaml": primary + "hydra: {searchpath: ['pkg://installed']}"})
        self.assert_ends("conf/train.yaml", 3, "extra/late.yaml")

    def test_standard_input_has_no_folder(self):
        self.folder /= "conf"
        self.assertEqual(self.check("-", input=PROJECT["conf/train.yaml"]).returncode, 3)


class Launching(Project):
    def test_the_program_or_its_flags_name_the_config(self):
        self.write({"other/main.yaml": "trainer: {max_epochs: 1, limit_val_batches: 0, profiler: pytorch}"})
        for command, traces in {
            "python src/train.py debug=late": ["train:7-8"],
            "torchrun --nproc_per_node=2 -m src.train debug=late": ["train:7-8"],
            "python src/train.py --config-path ../other --config-name=main": ["train:2-4"],
            "python src/train.py --cfg job; python src/train.py debug=late": ["train:7-8"],
            "python absent.py -cp other -cn main": ["train:2-4"],
            'cd "$(dirname "$0")/../src"; python train.py debug=trace': ["train:2-4"],
        }.items():
            with self.subTest(command):
                self.assertEqual(self.traces(self.script(command)), traces)

    def test_profiling_is_not_called_off_if_the_program_may_turn_it_on(self):
        self.assertEqual(self.traces(self.script("python src/train.py")), [])
        self.write({"src/train.py": PROJECT["src/train.py"] + "Trainer(profiler=PyTorchProfiler())"})
        self.assert_ends(self.script("python src/train.py"), 3, "src/train.py mentions a profiler")

    def test_what_the_script_does_not_settle_is_not_guessed(self):
        for command, message in {
            "python src/train.py debug=$MODE": "does not settle",
            "python src/train.py debug=late; python src/train.py debug=trace": "different jobs",
            "python absent.py --config-name main": "give that file too",
            "sed -i s/6/7/ conf/debug/late.yaml; python src/train.py debug=late": "may change",
        }.items():
            with self.subTest(command):
                self.assert_ends(self.script(command), 3, message)


class Limits(Project):
    def test_configs_that_include_each_other(self):
        self.write({"conf/trainer/usual.yaml": "defaults: [short]"})
        self.assert_ends(
            "conf/train.yaml", 2, "conf/trainer/usual.yaml -> conf/trainer/short.yaml -> conf/trainer/usual"
        )

    def test_a_folder_that_holds_itself(self):
        (self.folder / "conf/model/again").symlink_to(".")
        self.write({"conf/model/small.yaml": "defaults: [again/small]"})
        self.assertIn(self.check("conf/train.yaml").returncode, (2, 3))

    def test_too_deep_too_many_and_too_large(self):
        self.write({"conf/model/small.yaml": "defaults: [m0]"})
        self.write({f"conf/model/m{index}.yaml": f"defaults: [m{index + 1}]" for index in range(80)})
        self.assert_ends("conf/train.yaml", 2, "limit of 64 levels")
        self.write(
            {f"conf/model/m{index}.yaml": f"defaults: [m{index + 1}, m{index + 1}]" for index in range(40)}
        )
        self.write({"conf/model/m40.yaml": "width: 1"})
        self.assert_ends("conf/train.yaml", 2, "limit of 10,000 items")
        self.write(
            {"conf/model/m0.yaml": f"defaults: {['m40'] * 500}", "conf/model/m40.yaml": "a: " + "x" * 50_000}
        )
        self.assert_ends("conf/train.yaml", 2, "limit of 1,000,000 values")
        self.write(
            {
                f"conf/model/m{index}.yaml": f"defaults: [m{index + 1}]\n#" + "x" * 800_000
                for index in range(3)
            }
        )
        self.assert_ends("conf/train.yaml", 2, "limit of 2 MiB")

    def test_only_regular_files_are_opened(self):
        os.mkfifo(self.folder / "conf/debug/pipe.yaml")
        os.mkfifo(self.folder / "conf/pipe.yaml")
        os.mkfifo(self.folder / "src/pipe.py")
        (self.folder / "conf/debug/device.yaml").symlink_to("/dev/zero")
        self.assert_ends("conf/train.yaml -- debug=pipe", 3, "debug/pipe.yaml")
        self.assert_ends("conf/train.yaml -- debug=device", 3, "debug/device.yaml")
        self.assertEqual(self.traces("conf/debug/trace.yaml"), ["train:2-4"])
        self.assertEqual(self.check(self.script("python src/pipe.py -cp ../conf -cn pipe")).returncode, 3)

    def test_tags_and_resolvers_are_not_run(self):
        calls = "a: !!python/object/apply:os.mkdir [ran]\nb: ${eval:os.mkdir('ran')}"
        self.write({"conf/model/small.yaml": calls})
        self.assertEqual(self.traces("conf/train.yaml -- debug=trace"), ["train:2-4"])


if __name__ == "__main__":
    unittest.main()
