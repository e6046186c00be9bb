"""The hook, the action, the workflow, SARIF and completion, each held against the real program that reads it.

Those programs are on the PATH, with profsim. .ci/steps/43-doors.sh sees to that.
"""

import os
import shutil
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
sys.path.insert(0, str(ROOT / "tests/sim/check/scan"))
from trees import HANDED_AWAY, NEVER_STEPS, Tree, scenario  # noqa: E402

GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]


class Doors(Tree):
    def succeeds(self, *words, **options):
        run = self.command(*words, **options)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return run.stdout

    def test_pre_commit_runs_the_hook_from_a_clone(self):
        self.succeeds("git", "clone", "-q", ROOT, "hooks")
        shutil.copy(ROOT / ".pre-commit-hooks.yaml", self.root / "hooks")
        self.succeeds(*GIT, "commit", "-qa", "--allow-empty", "-m", "As in the working tree", folder="hooks")
        revision = self.succeeds("git", "rev-parse", "HEAD", folder="hooks").strip()
        config = f"repos:\n- repo: {self.root}/hooks\n  rev: {revision}\n  hooks: [{{id: profsim}}]\n"
        self.write(
            {"user/.pre-commit-config.yaml": config, "user/a.yaml": scenario(2), "user/b.yaml": scenario(20)}
        )
        options = {"folder": "user", "env": {**os.environ, "PRE_COMMIT_HOME": str(self.root / "cache")}}
        for words in (["git", "init", "-q"], ["pre-commit", "install"], ["git", "add", "."]):
            self.succeeds(*words, **options)
        refused = self.command(*GIT, "commit", "-m", "Broken", **options)
        self.assertEqual(refused.returncode, 1)
        self.assertIn("error[no-trace]", refused.stderr)
        self.write({"user/a.yaml": scenario(20)})
        self.succeeds(*GIT, "commit", "-am", "Mended", **options)

    def test_the_workflow_and_the_action_are_well_formed(self):
        self.succeeds("actionlint", *sorted(ROOT.glob(".github/workflows/*.yml")), folder=ROOT)
        self.succeeds("check-jsonschema", "--builtin-schema", "vendor.github-actions", ROOT / "action.yml")

    def test_the_actions_step(self):
        self.write({"my jobs/a.yaml": scenario(5), "-b.yaml": scenario(20), "c.yaml": scenario(2)})
        inputs = {"SCAN_PATHS": "my jobs\n-b.yaml\n", "SCAN_SARIF": "log.sarif", "SCAN_COMMAND": "profsim"}
        for strict, status in (("yes", 2), ("true", 1), ("false", 0)):
            run = self.command(
                ROOT / "tools/github-action", env={**os.environ, **inputs, "SCAN_STRICT": strict}
            )
            self.assertEqual(run.returncode, status, run.stdout + run.stderr)
        self.assertRegex(run.stdout, r"\A::warning file=my jobs/a.yaml,.*\n2 jobs in 2 files")
        self.assertIn("short-trace", (self.root / "log.sarif").read_text())

    @unittest.skipUnless(
        os.environ.get("PROFSIM_SARIF_SCHEMA"), "no package has SARIF's schema: set PROFSIM_SARIF_SCHEMA"
    )
    def test_sarif_fits_its_schema(self):
        self.write({"my dir/é.py": NEVER_STEPS, "b.yaml": scenario(5), "c.py": HANDED_AWAY, "d.py": b"\0"})
        self.write(
            {"profsim.toml": '[[jobs]]\nfile = "b.yaml"\ncapture = ["train:9"]\n', "empty/note.txt": ""}
        )
        self.profsim("scan", "--sarif", "all.json", status=1)
        self.profsim("scan", "empty", "--sarif", "none.json")
        self.profsim("scan", "..", "--sarif", "../outside.json", folder="empty", status=1)
        validate = ["check-jsonschema", "--schemafile", os.environ["PROFSIM_SARIF_SCHEMA"]]
        self.succeeds(*validate, "all.json", "none.json", "outside.json")
        self.write({"bad.json": (self.root / "all.json").read_text().replace("startLine", "line")})
        self.assertEqual(self.command(*validate, "bad.json").returncode, 1)

    def test_each_shell_completes_commands_flags_and_choices(self):
        def offered(shell, line):
            typed = f"COMP_WORDS=({line}); COMP_CWORD={len(line.split()) - 1}"
            script = {
                "bash": f'source <(profsim completion bash); {typed}\n_profsim; echo "${{COMPREPLY[@]}}"',
                "zsh": "autoload -U compinit; compinit -uD; source <(profsim completion zsh)\n"
                # zsh narrows the words later, in its line editor.
                f"{typed}; compgen -F _profsim | grep -e ^{line.split()[-1]}",
                "fish": f"profsim completion fish | source; complete -C '{line}' | cut -f1",
            }
            return self.succeeds(
                shell, "-c", script[shell], env={**os.environ, "HOME": str(self.root)}
            ).split()

        for shell in ("bash", "zsh", "fish"):
            for line, word in (
                ("sca", "scan"),
                ("scan --stri", "--strict"),
                ("check a --format sar", "sarif"),
            ):
                with self.subTest(shell=shell, line=line):
                    self.assertEqual(offered(shell, "profsim " + line), [word])


if __name__ == "__main__":
    unittest.main(verbosity=2)
