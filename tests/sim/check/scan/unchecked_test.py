"""A scan does not pass for work that it has not done."""

import unittest

from trees import HEALTHY, NEVER_STEPS, Tree


class Unchecked(Tree):
    def declare(self, file):
        self.write({"profsim.toml": f'[[jobs]]\nfile = "{file}"\ncapture = ["train:500-502"]\n'})

    def test_a_file_that_cannot_be_parsed_counts_only_if_it_may_hold_a_profiler(self):
        self.write({"data.py": b"\0\1"})
        self.scan()
        self.write({"train.py": HEALTHY + "x = (\n"})
        self.scan(status=3)

    def test_a_declared_job_is_checked_in_a_hidden_or_ignored_folder(self):
        self.write({".ci/train.py": HEALTHY, "local/train.py": HEALTHY, ".gitignore": "local/\n"})
        for file in (".ci/train.py", "local/train.py"):
            self.declare(file)
            self.assertIn("not-captured", self.profsim("scan", status=1).stdout)

    def test_an_entry_that_no_job_gets_is_named(self):
        self.write({"sub/train.py": HEALTHY, "sub/pyproject.toml": "[tool.profsim]\n"})
        for file in ("trian*.py", "sub/train.py"):
            self.declare(file)
            self.assertRegex(
                self.scan(status=3)["unread"][0]["input_error"], "profsim.toml:2.*no job was checked"
            )

    def test_a_named_file_is_read_whatever_its_name(self):
        self.write({"trainer": NEVER_STEPS})
        self.assertEqual(list(self.jobs("trainer", status=1)), ["trainer"])

    def test_a_tracked_file_is_found_though_it_is_ignored(self):
        tracked = ["runs/deep/train.py", "trace_it.py"]
        self.write({**dict.fromkeys([*tracked, "runs/copy.py"], HEALTHY), ".gitignore": "runs/\ntrace*\n"})
        self.command("git", "init", check=True)
        self.command("git", "add", "--force", ".gitignore", *tracked, check=True)
        for version in "24":
            self.command("git", "update-index", "--index-version", version, check=True)
            self.assertEqual(list(self.jobs()), tracked)


if __name__ == "__main__":
    unittest.main()
