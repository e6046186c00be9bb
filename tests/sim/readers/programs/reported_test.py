"""Pasted code, settings files and launch scripts, as people bring them."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROFSIM = sys.argv.pop(1)
FOLDER = Path(__file__).resolve().parents[3] / "data/reported"
PLAN = (
    'schedule=schedule(wait=1, warmup=1, active=2, repeat=1), on_trace_ready=tensorboard_trace_handler("tb")'
)


def profsim(*words, **options):
    return subprocess.run([PROFSIM, *words], cwd=FOLDER, capture_output=True, text=True, **options)


def traces(run):
    return [trace["batches"] for trace in json.loads(run.stdout)["traces"]]


class Reported(unittest.TestCase):
    def test_each_case_gets_its_answer(self):
        for case in json.loads((FOLDER / "cases.json").read_text()):
            with self.subTest(case["about"]):
                run = profsim("check", *case["files"], "--format", "json", *case["args"])
                result, right = json.loads(run.stdout), case["right"]
                got = {"exit": run.returncode, "error": result["error"], "traces": traces(run)}
                self.assertEqual(
                    {key: got[key] for key in right if key in got},
                    {key: right[key] for key in right if key in got},
                )
                codes = {one["code"] for one in result["findings"]}
                self.assertLessEqual(set(right.get("findings", [])), codes)
                self.assertFalse(set(right.get("no_findings", [])) & codes)
                for words in right.get("unsaid", []):
                    self.assertNotIn(words, profsim("check", *case["files"], *case["args"]).stdout)

    def test_each_form_of_paste_is_read_and_says_what_it_assumed(self):
        for paste in [
            f">>> with profile({PLAN}) as p:\n...     for i in range(9):\n"
            "...         model(x)\n...         p.step()\nSTAGE: done\n",
            f"with profile({PLAN}, ...) as p:\n    for i in range(9):\n        model(x)\n        p.step()\n",
            f"with profile(activities=..., {PLAN}) as p:\n    for i in range(9):\n"
            "        ...\n        p.step()\n",
            f"Hi!\n```\npip install torch\n```\n```py\n"
            f"  with profile({PLAN}) as p:\n    for i in range(9): model(x); p.step()\n```\n",
        ]:
            with self.subTest(paste):
                run = profsim("check", "-", "--format", "json", input=paste)
                self.assertEqual(traces(run), [["train:2-3"]], run.stdout + run.stderr)
                self.assertIn("read as pasted code", run.stdout)
                self.assertIn("torch.profiler", profsim("repro", "-", input=paste).stdout)

    def test_one_missing_name_in_a_whole_script_is_still_a_bug(self):
        code = f"import torch\nfrom torch.profiler import profile, schedule\nwith profile({PLAN}): pass\n"
        self.assertNotEqual(profsim("check", "-", input=code).returncode, 0)

    def test_a_paste_is_never_rewritten(self):
        with tempfile.TemporaryDirectory() as folder:
            path, text = (
                Path(folder) / "paste.py",
                f"  with profile({PLAN}):\n    for i in range(9): model(x)\n",
            )
            path.write_text(text)
            self.assertEqual((profsim("check", path, "--fix").returncode, path.read_text()), (1, text))

    def test_a_timeline_marks_no_stretch_in_which_nothing_records(self):
        self.assertNotIn("RRR", profsim("check", "timeline/switched_off.py").stdout)
        lines = profsim("check", "timeline/each_epoch.py").stdout.splitlines()
        index = next(index for index, line in enumerate(lines) if line.startswith("  train"))
        marks, width = lines[index].split()[-1], int(lines[index + 1].split()[2])
        for place, mark in enumerate(marks):
            batches = range(place * width, min((place + 1) * width, 1500))
            self.assertEqual(mark in "RS", any(batch % 100 in (2, 3, 4, 7, 8, 9) for batch in batches), place)


if __name__ == "__main__":
    unittest.main()
