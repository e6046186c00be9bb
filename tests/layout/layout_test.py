"""No C++ outside a trainer's folder asks which trainer a job has, and the same for kinds of profiler."""

import pathlib
import re
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
HOSTS = re.findall(r"^PROFSIM_HOST\((\w+)\)", (ROOT / "sim/hosts/registry.def").read_text(), re.MULTILINE)
TRAINERS = [host for host in HOSTS if host not in ("loop", "script")]
SELDOM_NAMED = "torchtitan|torchtune|megatron"
# The exhaustive search packs each policy's own state into bits, and its report names the policy.
ASKS_WHICH_POLICY = [
    "sim/search/verify/packed_state.hpp",
    "sim/search/verify/script_search.cpp",
    "sim/search/verify/stepper.hpp",
    "tools/report/commands/verify_report.cpp",
]


def sources():
    for top in ("profiler", "sim", "tools"):
        for path in sorted((ROOT / top).rglob("*")):
            if path.suffix in (".cpp", ".hpp", ".h", ".cu", ".def", ".py"):
                yield path.relative_to(ROOT), path.read_text()


def is_a_trainers_own(path):
    """One trainer may build on another, and the harness has one file for each."""
    return any(
        path.is_relative_to(f"sim/hosts/{name}") or path.match(f"trainers/{name}.py") for name in TRAINERS
    )


def branches(text):
    """A trainer's types are in its headers, so other code could only tell it by those or by its name."""
    names = "|".join(TRAINERS)
    code = re.sub(r"(^|\s)//.*", "", text)
    return re.findall(rf'"hosts/(?:{names})/|\b(?:{names})::|"(?:stack\.)?(?:{names})(?:[.-]\w+)?"', code)


def mentions(text):
    outside_explanation = re.sub(r'\.explanation =\s*\{(?:[^"{}]|"(?:[^"\\]|\\.)*")*\}', "", text)
    return re.findall(SELDOM_NAMED, outside_explanation, re.IGNORECASE)


def asks_which_policy(text):
    return re.findall(
        r"[=!]=\s*PolicyKind::|PolicyKind::\w+\s*[=!]=|case PolicyKind::|\bprofilers::\w+::", text
    )


class Layout(unittest.TestCase):
    def test_no_code_outside_a_trainers_folder_branches_on_it(self):
        found = {
            str(path): branches(text)
            for path, text in sources()
            if path.suffix != ".py" and not is_a_trainers_own(path) and branches(text)
        }
        self.assertEqual(found, {}, "give the Host a part for this, in sim/hosts/host.hpp")

    def test_at_most_three_other_files_mention_the_trainers_with_schedule_keys(self):
        found = [str(path) for path, text in sources() if not is_a_trainers_own(path) and mentions(text)]
        self.assertIn("sim/hosts/registry.def", found)
        self.assertLessEqual(len(found), 3, found)

    def test_no_code_outside_a_profilers_file_asks_which_kind_it_is(self):
        found = [
            str(path)
            for path, text in sources()
            if not path.is_relative_to("sim/model/world/profilers") and asks_which_policy(text)
        ]
        self.assertEqual(found, ASKS_WHICH_POLICY, "give ProfilerModel a part for this")
        self.assertFalse(asks_which_policy("spec.policy = PolicyKind::safe;"))

    def test_no_include_goes_around_the_layers(self):
        found = [str(path) for path, text in sources() if re.search(r'#include "[^"]*\.\./', text)]
        self.assertEqual(found, [])

    def test_each_way_of_branching_is_seen(self):
        for code in [
            '#include "hosts/lightning/plan.hpp"',
            "hosts::megatron::spec_of(job)",
            'host_name(job) == "torchtune"',
            'job.dialect->name == "lightning-cli"',
            'host.reads("torchtitan.steps")',
            'document.find_path("stack.accelerate")',
        ]:
            self.assertTrue(branches(code), code)
        self.assertFalse(branches('advise("use profsim.lightning.ScheduledProfiler");  // "lightning"'))
        self.assertEqual(mentions('.explanation = {.cause = "torchtitan {x}"}, f("Megatron")'), ["Megatron"])


if __name__ == "__main__":
    unittest.main()
