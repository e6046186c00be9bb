"""`audit` on folders as people keep them: folders_test.py PROFSIM."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROFSIM = Path(sys.argv.pop(1)).resolve()
JOB = """host: loop
loop: {steps: 6}
profiler: {handler: tensorboard, schedule: {wait: 1, warmup: 1, active: 2, repeat: 1}}
"""


class Folders(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def trace(self, name, ranges=("ProfilerStep#2", "ProfilerStep#3")):
        names = [*ranges, "aten::add"]
        events = [
            {"ph": "X", "cat": "cpu_op", "name": each, "pid": 7, "ts": time}
            for time, each in enumerate(names)
        ]
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(json.dumps({"schemaVersion": 1, "traceEvents": events}))

    def audit(self, *words, form="json"):
        command = [PROFSIM, "audit", "out", "--format", form, *words]
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120)
        return json.loads(run.stdout) if form == "json" else " ".join(run.stdout.split())

    def test_traces_that_are_older_than_the_job_do_not_pass_for_its_own(self):
        self.trace("out/a.json")
        (self.folder / "job.yaml").write_text(JOB)
        (self.folder / "job.sh").write_text(
            "torchrun pretrain_gpt.py --train-iters 9 --profile --use-pytorch-profiler "
            "--profile-step-start 2 --profile-step-end 4"
        )
        self.assertNotIn("cannot_tell", self.audit("--against", "job.sh"))
        os.utime(self.folder / "out/a.json", (1672574400, 1672574400))
        self.assertIn("2023-01-01", self.audit("--against", "job.sh")["cannot_tell"]["message"])
        self.assertNotIn("cannot_tell", self.audit("--against", "job.yaml"))

    def test_links_are_followed_once_and_loops_are_named(self):
        self.trace("out/run1/a.json")
        self.trace("scratch/b.json")
        self.trace("beside/c.json")
        os.mkfifo(self.folder / "out/pipe.json")
        links = {
            "moved": "../scratch",
            "latest": "run1",
            "last.json": "run1/a.json",
            "self": "self",
            "up": "..",
        }
        for name, target in {**links, "run1/back": ".."}.items():
            (self.folder / "out" / name).symlink_to(target)
        (self.folder / "scratch/round").symlink_to("../out")
        result = self.audit()
        self.assertEqual(
            [trace["file"] for trace in result["traces"]], ["out/moved/b.json", "out/run1/a.json"]
        )
        self.assertEqual(result["findings"], [])
        loops = {note.split()[0] for note in result["notes"] if "loops" in note}
        self.assertEqual(loops, {"out/self", "out/up", "out/run1/back", "out/moved/round"})
        self.assertIn("out/latest is passed over: it is the same as out/run1", self.audit(form="text"))

    def test_only_a_process_rank_is_taken_from_a_name(self):
        ranks = {
            "lora_rank16_trace.json": None,
            "qwen2-rank-8.json": None,
            "rank4_lora.json": None,
            "frank2.json": None,
            "lora_rank16_rank0.json": 0,
            "lora_rank16_rank1.json": 1,
            "rank3_trace.json": 3,
            "rank-2.json": 2,
            "ep0-ba5-rank4.json": 4,
            "trace_rank_5.json": 5,
        }
        for name in ranks:
            self.trace(f"out/{name}")
        result = self.audit()
        self.assertEqual({Path(trace["file"]).name: trace["rank"] for trace in result["traces"]}, ranks)
        self.assertEqual(result["missing_ranks"], [])

    def test_it_says_what_it_could_not_check(self):
        (self.folder / "job.yaml").write_text(JOB)
        self.trace("out/a.json")
        self.assertIn(
            "as predicted, but the batches were not checked", self.audit("--against", "job.yaml", form="text")
        )
        self.assertFalse(self.audit("--against", "job.yaml")["batches_checked"])
        self.trace("out/a.json", ["ProfilerStep#2", "batch/train:2", "ProfilerStep#3", "batch/train:3"])
        result = self.audit("--against", "job.yaml")
        self.assertEqual((result["batches_checked"], result["notes"], result["differences"]), (True, [], []))

    def test_a_trace_with_no_step_labels(self):
        (self.folder / "job.yaml").write_text(JOB)
        self.trace("out/a.json", [])
        self.assertIn("no step labels (ProfilerStep#N) in 1 trace", self.audit(form="text"))
        (difference,) = self.audit("--against", "job.yaml")["differences"]
        self.assertEqual(difference["message"], "it has no step labels, and steps 2-3 were predicted")


if __name__ == "__main__":
    unittest.main()
