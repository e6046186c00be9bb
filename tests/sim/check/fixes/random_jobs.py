"""Random jobs, most with something to fix, in each kind of file that `--fix` writes."""

import json
from dataclasses import dataclass, field

from layouts import as_json, as_script, as_toml, as_yaml, comment, trailing

PROFILER = "lightning.pytorch.profilers.PyTorchProfiler"


@dataclass
class Job:
    files: dict  # the text of each, by name
    given: list  # those that are named to `check`
    settings: list = field(default_factory=list)


def maybe(random, odds, **values):
    return values if random.random() < odds else {}


def numbers(random):
    return {
        "wait": random.choice([0, 1, 2, 9, 70]),
        "warmup": random.choice([0, 1, 1, 2]),
        "active": random.choice([0, 1, 2, 3, 3, 5, 8]),
        **maybe(random, 0.6, repeat=random.randrange(4)),
        **maybe(random, 0.3, skip_first=random.choice([3, 10, 90])),
    }


def document(random, tree, name="job", has_anchors=True):
    if random.random() < 0.2:
        return {f"{name}.json": as_json(random, tree)}
    return {f"{name}.yaml": as_yaml(random, tree, has_anchors)}


def config(random, tree, settings=(), has_anchors=True):
    files = document(random, tree, has_anchors=has_anchors)
    return Job(files, list(files), list(settings))


def script(random, program, flags, settings=(), files=None):
    text, sourced = as_script(random, program, flags)
    files = {"job.sh": text, **({"env.sh": sourced} if sourced else {}), **(files or {})}
    return Job(files, ["job.sh"], list(settings))


def lengths(random):
    return [f"data.train={random.choice([4, 12, 40, 200])}", f"data.val={random.choice([0, 0, 3, 8])}"]


def trainer(random):
    return {
        "max_epochs": random.randint(1, 3),
        "precision": "16-mixed",
        **maybe(random, 0.2, accumulate_grad_batches=4),
    }


def scenario(random):
    profiler = {
        "schedule": numbers(random),
        **maybe(random, 0.8, handler=random.choice(["tensorboard", "fixed_path", "uncalled"])),
    }
    steps, calls = random.choice([4, 9, 30, 100]), random.choices(["batch", "batch", "step"], k=12)
    rest = random.choice([
        {"host": "loop", "loop": {"steps": steps, **maybe(random, 0.3, step_call="never")}},
        {"host": "script", "script": ["start", *calls, *["stop"] * random.randrange(3)]},
        {"host": "lightning", "trainer": {"max_epochs": 2}, "data": {"train": steps, "val": 3}},
    ])  # fmt: skip
    tree = {"description": "keep: me", "profiler": profiler, **rest}
    if random.random() < 0.8:
        return config(random, tree, has_anchors=False)
    files = document(random, tree, has_anchors=False) | document(
        random, {"profiler": {"schedule": {"active": 4}}}, "more", False
    )
    return Job(files, list(files))


def cli_profiler(random):
    schedule = {"class_path": "torch.profiler.schedule", "init_args": numbers(random)}
    own = {"dirpath": "logs/a b", **maybe(random, 0.4, row_limit=7), **maybe(random, 0.15, with_stack=True)}
    passed = random.choice([{"schedule": schedule}, numbers(random), {}, {"typo": 1}]) | maybe(
        random, 0.4, profile_memory=True
    )
    section = {"class_path": PROFILER, "init_args": own, **({"dict_kwargs": passed} if passed else {})}
    return random.choice([section] * 6 + ["pytorch", "simple", "pytorhc", None])


def lightning_cli(random):
    tree = {
        "seed_everything": 7,
        "trainer": {**trainer(random), "profiler": cli_profiler(random)},
        "model": {"wait": 5},
    }
    if random.random() < 0.85:
        return config(random, tree, lengths(random))
    flags = {
        "--trainer.max_epochs": 2,
        "--model.rate": 3,
        "--trainer.profiler": random.choice(["pytorch", "simple"]),
    }
    return script(random, "python main.py fit --seed_everything 1", flags, lengths(random))


def hydra(random):
    handler = {"_target_": "torch.profiler.tensorboard_trace_handler", "dir_name": "/scratch/tb"}
    profiler = {
        "_target_": PROFILER,
        **maybe(random, 0.85, schedule={"_target_": "torch.profiler.schedule", **numbers(random)}),
        **maybe(random, 0.3, on_trace_ready=handler),
        **maybe(random, 0.2, export_to_chrome=False),
        **maybe(random, 0.4, record_module_names=False, with_stack=True),
    }
    section = {"_target_": "lightning.pytorch.Trainer", **trainer(random), "profiler": profiler}
    if "schedule" in profiler and random.random() < 0.2:
        profiler["schedule"]["wait"] = "${pause}"
    rest = {"pause": random.choice([1, 70]), "model": {"patience": "${pause}"}}
    if random.random() < 0.7:
        return config(random, {"trainer": section, **rest}, lengths(random))
    root = as_yaml(random, {"defaults": [{"trainer": "gpu"}, "_self_"], **rest}, False)
    return Job(
        {"job.yaml": root, "trainer/gpu.yaml": as_yaml(random, section, False)}, ["job.yaml"], lengths(random)
    )


def torchtitan(random):
    profiling = {
        "enable_profiling": random.random() < 0.8,
        "save_traces_folder": "traces # here",
        **maybe(random, 0.8, profile_freq=random.choice([2, 5, 10, 100, 900])),
        **maybe(random, 0.3, profiler_active=random.randint(1, 4)),
        **maybe(random, 0.1, profiler_warmpu=2),
    }
    tables = {"job": {"description": "é"}, "training": {"steps": random.choice([8, 95, 3000]), "seq_len": 10}}
    files = {"job.toml": as_toml(random, tables | maybe(random, 0.9, profiling=profiling))}
    if random.random() < 0.8:
        return Job(files, ["job.toml"])
    flags = {
        "--job.config_file": "job.toml",
        "--profiling.profile_freq": random.choice([3, 700]),
        "--training.seed": 3,
    }
    return script(random, "torchrun --nnodes 1 -m torchtitan.train", flags, files=files)


def torchtune(random):
    own = dict(zip(["wait_steps", "warmup_steps", "active_steps", "num_cycles"], numbers(random).values()))
    profiler = {
        "_component_": "torchtune.training.setup_torch_profiler",
        "enabled": random.random() < 0.8,
        "cpu": True,
        **own,
    }
    tree = {
        "epochs": random.randint(1, 2),
        "model": {"_component_": "torchtune.models.llama3.llama3_8b"},
        "profiler": profiler,
    }
    return config(random, tree, lengths(random)[:1])


def axolotl(random):
    tree = {
        "base_model": "some/model",
        "micro_batch_size": 2,
        "num_epochs": 1,
        **maybe(random, 0.8, profiler_steps=random.choice([1, 3, 50])),
        **maybe(random, 0.6, profiler_steps_start=random.choice([0, 3, 300])),
    }
    return config(random, tree, lengths(random)[:1])


def megatron(random):
    start = random.choice([0, 1, 10, 10, 60])
    flags = {"--train-iters": random.choice([11, 50, 1000]), "--num-layers": start, "--lr": "1e-4"}
    flags |= {"--profile": None, "--use-pytorch-profiler": None} if random.random() < 0.8 else {}
    if random.random() < 0.8:
        flags |= {"--profile-step-start": start, "--profile-step-end": max(start + random.randint(-2, 4), 0)}
    return script(random, "torchrun --nproc_per_node 1 pretrain_gpt.py", flags)


def vllm(random):
    own = {
        "profiler": "torch",
        **maybe(random, 0.9, torch_profiler_dir="/tmp/p"),
        **maybe(random, 0.6, delay_iterations=random.choice([2, 50])),
        **maybe(random, 0.5, max_iterations=random.choice([2, 5])),
        **maybe(random, 0.5, active_iterations=3),
        **maybe(random, 0.3, warmup_iterations=2),
    }
    form, settings = random.random(), ["data.train=30"]
    if form < 0.3:
        return config(random, {"max-model-len": 4096, "profiler-config": own}, settings, has_anchors=False)
    flags = {f"--profiler-config.{key}": value for key, value in own.items()}
    flags = flags if form < 0.6 else {"--profiler-config": json.dumps(own)} if form < 0.92 else {}
    return script(random, "vllm serve some/model", {**flags, "--port": 8000}, settings)


def call(random, callee, arguments, margin):
    if random.random() < 0.5 or not arguments:
        return f"{callee}({', '.join(arguments)})"
    lines = "".join(f"{margin}    {one},{trailing(random)}\n" for one in arguments)
    return f"{callee}(\n{lines}{margin})"


def python_lines(random):
    head = ["import torch", comment(random), "model = torch.nn.Linear(4, 4)"]
    values = numbers(random)
    if random.random() < 0.3:
        head.append(f"PAUSE = {values['wait']}")
        values["wait"] = "PAUSE"
    schedule = call(
        random, "torch.profiler.schedule", [f"{key}={value}" for key, value in values.items()], "    "
    )
    handlers = ['torch.profiler.tensorboard_trace_handler("log")'] * 3 + [
        'lambda p: p.export_chrome_trace("a.json")',
        None,
    ]
    handler, count = random.choice(handlers), random.choice([5, 12, 40])
    arguments = [
        f"schedule={schedule}",
        "record_shapes=True",
        *([f"on_trace_ready={handler}"] if handler else []),
    ]
    if random.random() < 0.25:
        module = [
            "class Net(L.LightningModule):",
            "    def training_step(self, batch, index):",
            "        return model(batch).sum()",
        ]
        profiler = random.choice([call(random, "PyTorchProfiler", arguments[:2], ""), '"pytorch"'])
        return [
            "import lightning as L", "from lightning.pytorch.profilers import PyTorchProfiler",
            *head, *module,
            f"loader = torch.utils.data.DataLoader(torch.zeros({count}, 4))",
            "trainer = " + call(random, "L.Trainer", ["max_epochs=2", f"profiler={profiler}"], ""),
            "trainer.fit(Net(), loader)",
        ]  # fmt: skip
    made = call(random, "torch.profiler.profile", arguments, "")
    work = [f"    model(torch.zeros(4)).sum().backward(){trailing(random)}", "    print(index)"]
    loop, form = (
        [f"for index in range({count}):", *work, *["    prof.step()"] * (random.random() < 0.6)],
        random.random(),
    )
    if form < 0.3:
        return [
            *head,
            f"prof = {made}",
            "prof.start()",
            *loop,
            *["prof.stop()"] * random.randrange(2),
            "print('done')",
        ]
    if form < 0.4:
        return [*head, loop[0], f"    with {made} as prof:", *("    " + line for line in work)]
    export = ['prof.export_chrome_trace("t.json")'] * (random.random() < 0.2)
    return [*head, f"with {made} as prof:", *("    " + line for line in loop), *export, "print('done')"]


def python(random):
    text = "\n".join(python_lines(random)) + "\n"
    if random.random() < 0.8:
        return Job({"job.py": text}, ["job.py"])
    first, _, rest = text.partition("\n")
    cells = [
        {"cell_type": "code", "source": one.splitlines(keepends=True)} for one in (first, rest.rstrip("\n"))
    ]
    return Job({"job.ipynb": json.dumps({"cells": cells, "nbformat": 4}, indent=1)}, ["job.ipynb"])


KINDS = [scenario, lightning_cli, hydra, torchtitan, torchtune, axolotl, megatron, vllm, python]
