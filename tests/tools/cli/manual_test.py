"""The manual's commands print what it shows, and its links lead somewhere.

Each page's `console` blocks run in order in one shell, on a fresh copy of scenarios/examples. A guide starts
in that folder, and any other page at the top of the checkout. In the output, `...` stands for any text. A
command must exit 0 unless `echo $?` follows it. A comment on the line before a block says more:

    <!-- file: NAME -->     the block is written to that file
    <!-- needs PyTorch -->  the block runs only where PROFSIM_PYTHON has PyTorch

With UPDATE_MANUAL=1, output that differs is rewritten in the page.
"""

import doctest
import os
import re
import shutil
import subprocess
import tempfile
import unittest
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^(?:<!-- (?P<mark>[^\n]*) -->\n)?```(?P<language>\w*)\n(?P<body>.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"^\$ (?P<line>.*)\n(?P<output>(?:(?!\$ ).*\n)*)", re.M)
ENDING = re.compile(r"<exit (\d+)>\n")
NEEDS_PYTORCH = "needs PyTorch"


def script_of(page, with_pytorch):
    """The page as a shell script, and the commands in it."""
    text, script, commands = page.read_text(), "exec 2>&1\n", []
    for block in BLOCK.finditer(text):
        mark = block["mark"] or ""
        if mark.startswith("file: "):
            script += f"cat >{mark.removeprefix('file: ')} <<'END'\n{block['body']}END\n"
        elif block["language"] == "console" and (with_pytorch or mark != NEEDS_PYTORCH):
            for command in COMMAND.finditer(text, *block.span("body")):
                script += f'{command["line"]}\nstatus=$?; echo "<exit $status>"; (exit $status)\n'
                commands.append((command, mark == NEEDS_PYTORCH))
    return script, commands


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)
        self.maxDiff = None

    def run_script(self, page, script, python):
        checkout = self.scratch / page.relative_to(ROOT)
        shutil.copytree(ROOT / "scenarios/examples", checkout / "scenarios/examples")
        (checkout / "tools").mkdir()
        for name in ("run", "profsim"):
            (checkout / "tools" / name).symlink_to(Path(os.environ["PROFSIM"]).resolve())
        path = os.pathsep.join([str(checkout / "tools"), str(python.parent), os.environ["PATH"]])
        return subprocess.run(
            ["bash", "-c", script],
            cwd=checkout / "scenarios/examples" if page.parent.name == "guides" else checkout,
            env={**os.environ, "PATH": path, "PROFSIM_PYTHON": str(python)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        ).stdout

    def check_page(self, page, python, with_pytorch):
        script, commands = script_of(page, with_pytorch)
        if not any(needs_pytorch == with_pytorch for _, needs_pytorch in commands):
            return 0
        parts = ENDING.split(self.run_script(page, script, python))
        self.assertEqual(len(parts), 2 * len(commands) + 1, parts[-1])
        for index in reversed(range(len(commands))):
            (command, needs_pytorch), output, status = commands[index], *parts[2 * index : 2 * index + 2]
            if needs_pytorch != with_pytorch:
                continue
            with self.subTest(page=page.name, command=command["line"]):
                if index + 1 == len(commands) or commands[index + 1][0]["line"] != "echo $?":
                    self.assertEqual(status, "0", output)
                if doctest.OutputChecker().check_output(command["output"], output, doctest.ELLIPSIS):
                    continue
                if not os.environ.get("UPDATE_MANUAL"):
                    self.assertEqual(command["output"], output, "UPDATE_MANUAL=1 rewrites the page")
                text = page.read_text()
                page.write_text(text[: command.start("output")] + output + text[command.end("output") :])
        return len(commands)

    def test_the_commands_print_what_is_shown(self):
        # Reports name the releases that are installed, so this Python has none.
        venv.create(self.scratch / "bare", symlinks=True)
        counts = {page: self.check_page(page, self.scratch / "bare/bin/python", False) for page in PAGES}
        self.assertGreater(counts[ROOT / "docs/tutorial.md"], 5)
        self.assertGreater(counts[ROOT / "README.md"], 1)

    @unittest.skipUnless(os.environ.get("PROFSIM_PYTHON"), "PROFSIM_PYTHON names no Python with PyTorch")
    def test_the_commands_that_need_pytorch(self):
        python = Path(os.environ["PROFSIM_PYTHON"])
        self.assertGreater(sum(self.check_page(page, python, True) for page in PAGES), 0)

    def test_each_link_leads_somewhere(self):
        for page in PAGES:
            for name, anchor in re.findall(
                r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())
            ):
                with self.subTest(page=page.name, link=f"{name}#{anchor}"):
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))


if __name__ == "__main__":
    unittest.main()
