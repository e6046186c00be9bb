"""Names stay text in every report, and signals lose nothing: text_and_signals_test.py PROFSIM."""

import json
import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

PROFSIM = Path(sys.argv.pop(1)).resolve()
NAME = "::error::a\x9b31m\u202eb\u2028 ##[error]c"
OBEYED = re.compile(r"^\s*::|##\[|[\x1b\x80-\x9f\u202e\u2028]", re.MULTILINE)
JOB = {
    "host": "loop",
    "profiler": {"schedule": {"wait": 1, "warmup": 1, "active": 2}, "handler": "tensorboard"},
}


class InFolder(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write_job(self, file, steps, **keys):
        text = json.dumps({**JOB, "loop": {"steps": steps}, **keys}, ensure_ascii=False)
        (self.folder / file).write_text(text)

    def output(self, *words, **options):
        run = subprocess.run([PROFSIM, *words], cwd=self.folder, capture_output=True, text=True, **options)
        return run.stdout + run.stderr


class Text(InFolder):
    def test_no_report_lets_a_name_act(self):
        job = NAME + ".json"
        self.write_job(job, 9, name=NAME, description=NAME, expect={"trace_count": 0})
        config = {"trainer": {"max_epochs": 1, "profiler": {"class_path": "PyTorchProfiler"}}}
        config["trainer"]["profiler"]["dict_kwargs"] = {"dirpath": NAME, NAME: 1}
        (self.folder / "config.yaml").write_text(json.dumps(config, ensure_ascii=False))
        lengths = ["--set", "data.train=9", "--set", "data.val=9"]
        for words in (
            ["check", job, "--show-config", "--why", "train:2"],
            ["check", "config.yaml", "--show-config", *lengths],
            ["check", NAME + "-absent"],
            ["test", job],
            ["fuzz", job, "--cases", "5", "--seed", "1"],
            ["record", job, "--out", NAME],
            ["audit", NAME, "--against", job, "--set", "loop.steps=2"],
        ):
            with self.subTest(words[:2]):
                text = self.output(*words)
                self.assertIn("::error::a", text)
                self.assertNotRegex(text, OBEYED)
        explained = self.output("explain", NAME + " Trace is already saved")
        self.assertIn("Line 1: Trace is already saved\n", explained)
        self.assertNotIn("::error::a", explained)
        self.assertNotRegex(explained, OBEYED)
        for form in ("json", "html", "github"):
            with self.subTest(form):
                self.assertNotRegex(self.output("check", job, "--format", form), "[\x80-\x9f\u202e\u2028]")
        self.assertEqual(json.loads(self.output("check", job, "--format", "json"))["name"], NAME)


class Signals(InFolder):
    def start(self, *words):
        process = subprocess.Popen([PROFSIM, *words], cwd=self.folder, stdout=subprocess.PIPE, text=True)
        self.addCleanup(process.kill)
        return process

    def drafts(self):
        return list(self.folder.rglob("*.tmp"))

    def test_fuzz_keeps_its_finds(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            with self.subTest(number.name):
                process = self.start(
                    "fuzz",
                    "--seed",
                    "1",
                    "--time",
                    "500",
                    "--out",
                    number.name,
                    "--threads",
                    "1",
                    "--format",
                    "json",
                )
                stat = Path(f"/proc/{process.pid}/stat")
                while sum(map(int, stat.read_text().split()[13:15])) < os.sysconf("SC_CLK_TCK") / 2:
                    self.assertIsNone(process.poll())
                    time.sleep(0.02)
                process.send_signal(number)
                report = json.loads(process.communicate(timeout=400)[0])
                self.assertEqual(process.returncode, 1, report)
                self.assertTrue(list((self.folder / number.name).glob("*.yaml")))
        self.assertEqual(self.drafts(), [])

    def test_a_signal_in_the_middle_of_a_write_leaves_no_draft(self):
        """Past its limit on a file's size, a process gets SIGXFSZ from within write()."""

        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

        self.write_job("job.json", 9, expect={"trace_count": 0})
        before = (self.folder / "job.json").read_text()
        for words in (["test", "job.json", "--update"], ["record", "job.json", "--out", "traces"]):
            with self.subTest(words[0]):
                run = subprocess.run(
                    [PROFSIM, *words], cwd=self.folder, capture_output=True, preexec_fn=limit_file_size
                )
                self.assertEqual(run.returncode, -signal.SIGXFSZ)
                self.assertEqual(self.drafts(), [])
                self.assertEqual((self.folder / "job.json").read_text(), before)


if __name__ == "__main__":
    unittest.main()
