"""Programs, launch scripts and scenarios must get their right answers: inputs_test.py PROFSIM."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

FOLDER = Path(__file__).resolve().parent / "inputs"
PROFSIM = Path(sys.argv.pop(1)).resolve()


class Inputs(unittest.TestCase):
    def test_each_gets_its_right_answer(self):
        cases = json.loads((FOLDER / "cases.json").read_text())
        self.assertGreaterEqual(len(cases), 6)
        for case in cases:
            with self.subTest(case["files"][0]):
                self.check(case)

    def test_what_cannot_be_told_has_a_way_on(self):
        with tempfile.TemporaryDirectory() as folder:
            script = Path(folder) / "train.py"
            script.write_text("import torch, unread\nwith torch.profiler.profile() as p: unread.train(p)\n")
            run = subprocess.run([PROFSIM, "check", script], capture_output=True, text=True)
        self.assertEqual(run.returncode, 3)
        self.assertIn("profsim watch --", " ".join(run.stdout.split()))

    def result_of(self, program):
        run = subprocess.run(
            [PROFSIM, "check", "-", "--format", "json"], input=program, capture_output=True, text=True
        )
        return json.loads(run.stdout)

    def test_a_schedule_with_no_warmup_warns_though_no_profiler_takes_it(self):
        make = "torch.profiler.schedule(wait=1, warmup=0, active=1)"
        use = "with torch.profiler.profile() as p: pass\n"
        for body, warns in ((make, True), (f"{use}{make}", True), (f"{use}if False: {make}", False)):
            warnings = self.result_of(f"import torch\n{body}\n")["warnings"]
            self.assertEqual(warnings, ["no-warmup"] if warns else [], body)

    def test_a_trainer_that_is_refused_inside_a_profile_is_an_invalid_trainer(self):
        result = self.result_of(
            "import lightning, torch\n"
            "class Net(lightning.LightningModule):\n"
            "    def training_step(self, batch): pass\n"
            "    def validation_step(self, batch): pass\n"
            "data = torch.utils.data.DataLoader(range(8))\n"
            "with torch.profiler.profile():\n"
            "    lightning.Trainer(max_epochs=1, val_check_interval=99).fit(Net(), data, data)\n"
        )
        self.assertEqual(result["error"], "invalid-trainer")

    def check(self, case):
        command = [PROFSIM, "check", *case["files"], "--format", "json", *case["args"]]
        run = subprocess.run(command, cwd=FOLDER, capture_output=True, text=True)
        if run.returncode == 3 and case.get("or_cannot_tell"):
            return
        self.assertEqual(run.returncode, case["right"]["exit"], run.stdout + run.stderr)
        result = json.loads(run.stdout)
        codes = {finding["code"] for finding in result["findings"]}
        answer = {
            "exit": run.returncode,
            "error": result["error"],
            "traces": [trace["batches"] for trace in result["traces"]],
            "path": next(
                (
                    path
                    for file in result.get("files", [])
                    if (path := case["right"].get("path", "")) in (file["path"] or "")
                ),
                None,
            ),
            "findings": [code for code in case["right"].get("findings", []) if code in codes],
            "no_findings": [code for code in case["right"].get("no_findings", []) if code not in codes],
        }
        self.assertEqual({key: answer[key] for key in case["right"]}, case["right"], codes)


if __name__ == "__main__":
    unittest.main()
