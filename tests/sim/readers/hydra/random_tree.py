"""Random folders of Hydra configs, and overrides for them, that set a Lightning Trainer's options."""

import yaml

SCHEDULE = "trainer.profiler.schedule"
BASE = {
    "trainer": {
        "_target_": "lightning.pytorch.Trainer",
        "max_epochs": 1,
        "max_steps": 900,
        "limit_val_batches": 0,
        "profiler": {
            "_target_": "lightning.pytorch.profilers.PyTorchProfiler",
            "schedule": {"_target_": "torch.profiler.schedule", "wait": 1, "warmup": 1, "active": 1},
        },
    },
    "shared": {
        "number": 5,
        "window": {"_target_": "torch.profiler.schedule", "wait": 7, "warmup": 2, "active": 4},
    },
}
NUMBERS = [
    *(f"{SCHEDULE}.{name}" for name in ("wait", "warmup", "active", "skip_first")),
    "trainer.max_steps",
    "trainer.limit_train_batches",
    "shared.number",
    "shared.window.wait",
]
# Each may choose only from those after it, so that nothing includes itself.
GROUPS = ["experiment", "debug", "trainer", "trainer/profiler", "shared", "window", "hydra/launcher"]
PACKAGES = ["_global_", "trainer", "trainer.profiler", SCHEDULE, "shared", "shared.window"]
OPTIONS = ["a", "b", "deep/c"]


def put(tree, path, value):
    *sections, last = path.split(".")
    for section in sections:
        if not isinstance(tree.get(section), dict):
            tree[section] = {}
        tree = tree[section]
    tree[last] = value


class TreeWriter:
    def __init__(self, rng):
        self.rng = rng
        self.listed = []

    def chance(self, share):
        return self.rng.random() < share

    def number(self, key):
        if self.chance(0.06):
            return "???"
        if self.chance(0.12) and key != "shared.number":
            return "${shared.number}"
        if self.chance(0.05) and key.endswith(".active"):
            return "${.warmup}"
        return (
            self.rng.randint(60, 900)
            if key.startswith("trainer.") and key.count(".") == 1
            else self.rng.randint(1, 19)
        )

    def content(self, package):
        """Keys that mean something if the file lands at `package`."""
        prefix = "" if package == "_global_" else package + "."
        keys = [key for key in NUMBERS if key.startswith(prefix)] or [prefix + "wait", prefix + "active"]
        tree = {}
        for key in self.rng.sample(keys, self.rng.randint(1, min(3, len(keys)))):
            put(tree, key.removeprefix(prefix), self.number(key))
        if SCHEDULE.startswith(prefix) and self.chance(0.08):
            put(tree, SCHEDULE.removeprefix(prefix), self.rng.choice(["${shared.window}"] * 3 + ["???"]))
        if "trainer.profiler".startswith(prefix) and self.chance(0.02):
            put(tree, "trainer.profiler".removeprefix(prefix), self.rng.choice([None, "simple", "pytorch"]))
        return tree

    def choice(self):
        if self.chance(0.8):
            return self.rng.choice(OPTIONS) + (".yaml" if self.chance(0.1) else "")
        return self.rng.choice([None, None, self.rng.sample(OPTIONS, 2), self.rng.sample(OPTIONS, 2)])

    def package_suffix(self):
        if self.chance(0.75):
            return ""
        return "@" + self.rng.choice(
            [*PACKAGES, "_here_", "_global_." + SCHEDULE, "schedule", "profiler.schedule"]
        )

    def group_item(self, group, parent):
        relative = not parent or group.startswith(parent + "/")
        name = group.removeprefix(parent + "/") if relative and self.chance(0.9) else "/" + group
        key = name + self.package_suffix()
        if self.chance(0.1):
            return f"{name}/{self.rng.choice(OPTIONS)}{self.package_suffix()}"
        if not parent:
            known_as = key.lstrip("/").replace("_here_", "_global_").replace("_global_.", "")
            self.listed.append(known_as.removesuffix("@" + group.replace("/", ".")))
        if self.chance(0.08):
            return {f"optional {key}": self.rng.choice(["a", "absent"])}
        if not parent and group == "window" and "shared" in self.listed and self.chance(0.5):
            return {key: "${shared}"}
        return {key: "???" if self.chance(0.01) else self.choice()}

    def defaults(self, group, option):
        later = GROUPS[GROUPS.index(group) + 1 : -1] if group else GROUPS[:-1]
        count = self.rng.choice([0, 0, 0, 1]) if group else self.rng.randint(1, 5)
        chosen = self.rng.sample(later, min(count, len(later)))
        items = [self.group_item(each, group if option != "deep/c" else group + "/deep") for each in chosen]
        if group and option == "b" and self.chance(0.4):
            items.insert(0, self.rng.choice(["a", "a@_here_", f"/{group}/a@_here_"]))
        if self.chance(0.7) and items:
            items.insert(self.rng.randint(0, len(items)), "_self_")
        overridable = [key for key in self.listed if key.split("@")[0] in later]
        if group in ("experiment", "debug") and overridable and self.chance(0.4):
            items.append({"override /" + self.rng.choice(overridable): self.choice()})
        if not group and self.chance(0.1):
            items.append({"override hydra/launcher": "a"})
        return items

    def group_file(self, group, option):
        package, header = group.replace("/", "."), ""
        if self.chance(0.9 if group in ("experiment", "debug", "window", "hydra/launcher") else 0.15):
            package = "_global_" if group in ("experiment", "debug") else self.rng.choice(PACKAGES)
            header = self.rng.choice(
                ["# @package {}\n"] * 8 + ["\n#  @package {}\n", "# too late\n# @package {}\n"]
            )
        tree = self.content(package) if self.chance(0.97) else {}
        items = self.defaults(group, option) if group != "hydra/launcher" else []
        if items:
            tree = {"defaults": items, **tree}
        return header.format(package) + (yaml.safe_dump(tree, sort_keys=False) if tree else "")

    def override(self):
        if self.chance(0.45) and self.listed:
            key = self.rng.choice(self.listed)
            value = self.rng.choice([*OPTIONS, *OPTIONS, "[a,b]", "[b, 'a']", "[]"])
            return self.rng.choice([f"{key}={value}"] * 12 + [f"~{key}", f"~{key}=a"])
        if self.chance(0.2):
            return f"+{self.rng.choice(GROUPS[:-1])}{self.package_suffix()}={self.rng.choice(OPTIONS)}"
        key, number = self.rng.choice(NUMBERS), self.rng.randint(1, 19)
        return self.rng.choice(
            [f"++{key}={number}"] * 6
            + [f"{key}={number}"] * 3
            + [f"+{key}={number}", f"~{key}", f"++{key}=${{shared.window.active}}", f"{key}=1,2"]
            + [f"{SCHEDULE}={{wait:{number}, active: 2}}", f"+{SCHEDULE}={{skip_first:{number}}}"]
            + ["trainer.profiler=null", "trainer.profiler='pytorch'"]
        )

    def job(self):
        """The files by name, of which main.yaml is the primary config, and the overrides."""
        primary = {"defaults": ["base", *self.defaults("", "")], **self.content("_global_")}
        files = {
            "main.yaml": self.rng.choice(["", "# @package _global_\n"])
            + yaml.safe_dump(primary, sort_keys=False),
            "base.yaml": yaml.safe_dump(BASE),
        }
        for group in GROUPS:
            for option in OPTIONS:
                files[f"{group}/{option}.yaml"] = self.group_file(group, option)
        return files, [self.override() for _ in range(self.rng.randint(0, 3))]
