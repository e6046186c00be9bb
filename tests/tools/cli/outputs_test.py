"""No output replaces a file that is not ours, and a fix is written whole or not at all."""

import os
import resource
import signal
import unittest

from trees import HEALTHY, NEVER_STEPS, Tree, scenario

TESTED = scenario(20) + "expect: {trace_count: 1}\n"


class Outputs(Tree):
    def contents(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}

    def test_a_report_does_not_replace_an_input(self):
        self.write({"train.py": HEALTHY, "a.yaml": TESTED, "b.yaml": TESTED})
        self.write({"other.xml": '<?xml version="1.0"?><testsuite name="pytest"/>'})
        self.write({"other.sarif": '{"$schema": "", "runs": [{"tool": {"driver": {"name": "ruff"}}}]}'})
        (self.root / "link").symlink_to("train.py")
        before = self.contents()
        for words in (
            ("scan", "--sarif", "train.py"),
            ("scan", "--sarif", "link"),
            ("scan", "--sarif", "other.sarif"),
            ("test", "--junit", "a.yaml", "b.yaml"),
            ("test", "--junit", "other.xml", "b.yaml"),
        ):
            self.assertIn("so it is not replaced", self.profsim(*words, status=2).stderr)
        self.assertIn("folder", self.profsim("scan", "--sarif", ".", status=2).stderr)
        self.assertEqual(self.contents(), before)

    def test_a_report_replaces_an_earlier_one_or_an_empty_file(self):
        self.write({"a.yaml": TESTED, "log": "", "junit": ""})
        for _ in range(2):
            self.profsim("scan", "a.yaml", "--sarif", "log")
            self.profsim("test", "a.yaml", "--junit", "junit")
        self.assertIn("2.1.0", (self.root / "log").read_text())
        self.assertIn("<testcase", (self.root / "junit").read_text())

    def test_what_goes_into_a_folder_leaves_its_other_files(self):
        self.write({"a.yaml": scenario(20)})
        for words, folder in (
            (("fuzz", "--seed", "1", "--cases", "300"), "found"),
            (("verify", "a.yaml"), "proved"),
            (("record", "a.yaml"), "traces"),
        ):
            self.command(os.environ["PROFSIM"], *words, "--out", folder)
            names = [path.relative_to(self.root) for path in (self.root / folder).iterdir()]
            self.assertTrue(names, words)
            self.write(dict.fromkeys(names, "mine"))
            self.command(os.environ["PROFSIM"], *words, "--out", folder)
            self.assertEqual({(self.root / name).read_text() for name in names}, {"mine"})

    def test_a_fix_of_two_files_on_a_full_disk_changes_neither(self):
        profiler = "trainer:\n  max_epochs: 2\n  profiler:\n    class_path: PyTorchProfiler\n"
        numbers = "trainer:\n  profiler:\n    dict_kwargs: {wait: 20, warmup: 2, active: 5}\n"
        self.write({"a.yaml": "seed_everything: 1\n" + profiler, "b.yaml": numbers + "# more\n" * 300})
        before = self.contents()

        def fill_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024))

        words = ("check", "a.yaml", "b.yaml", "--set", "data.train=100", "--set", "data.val=0", "--fix")
        self.assertIn("nothing was changed", self.profsim(*words, status=2, preexec_fn=fill_disk).stderr)
        self.assertEqual(self.contents(), before)
        self.assertIn("Changed a.yaml and b.yaml", self.profsim(*words).stdout)

    def test_a_fix_keeps_mode_and_links_and_passes_over_a_read_only_file(self):
        self.write({"a.py": NEVER_STEPS, "linked.py": NEVER_STEPS, "locked.py": NEVER_STEPS})
        (self.root / "a.py").chmod(0o750)
        (self.root / "locked.py").chmod(0o444)
        os.link(self.root / "linked.py", self.root / "twin.py")
        self.profsim("check", "a.py", "--fix")
        self.profsim("check", "linked.py", "--fix")
        self.assertIn("read-only", self.profsim("check", "locked.py", "--fix", status=2).stderr)
        self.assertEqual((self.root / "a.py").stat().st_mode & 0o777, 0o750)
        found = {path.name: text.decode() for path, text in self.contents().items()}
        self.assertEqual(
            found, {**dict.fromkeys(["a.py", "linked.py", "twin.py"], HEALTHY), "locked.py": NEVER_STEPS}
        )

    @unittest.skipUnless(os.geteuid() == 0, "only root can make another user's file")
    def test_a_fix_keeps_the_owner(self):
        self.write({"a.py": NEVER_STEPS})
        os.chown(self.root / "a.py", 1234, 4321)
        self.profsim("check", "a.py", "--fix")
        after = (self.root / "a.py").stat()
        self.assertEqual((after.st_uid, after.st_gid), (1234, 4321))


if __name__ == "__main__":
    unittest.main()
