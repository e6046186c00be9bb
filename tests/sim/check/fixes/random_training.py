"""Random programs with seeded training and a fault in their profiling.

Each leaves its `model`, a list of its `validations`, and its checkpoints in the folder `saved`.
"""

HEAD = """\
import argparse, os
import torch
from torch.profiler import profile, schedule, tensorboard_trace_handler
torch.manual_seed(0)
os.makedirs("saved", exist_ok=True)
os.makedirs("out", exist_ok=True)
validations = []
"""
STEPS = """\
import torch
torch.manual_seed(1)
model = torch.nn.Linear(4, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
def train_step(rate):
    optimizer.param_groups[0]["lr"] = rate
    optimizer.zero_grad()
    loss = model(torch.randn(2, 4)).pow(2).mean()
    loss.backward()
    optimizer.step()
    return loss
"""
MODULE = """\
import lightning.pytorch as pl
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.profilers import PyTorchProfiler
from torch.utils.data import DataLoader
class Net(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(4, 1)
    def training_step(self, batch, index):
        return self.layer(batch + torch.randn(4)).pow(2).mean()
    def validation_step(self, batch, index):
        validations.append(self.global_step)
        self.log("loss", self.layer(batch).pow(2).mean())
    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1 / (1 + ramp))
model = Net()
"""
HANDLERS = [
    *[("", 'tensorboard_trace_handler("out")')] * 5,
    ("", "tensorboard_trace_handler"),
    ("", "None"),
    ("", 'lambda p: p.export_chrome_trace("out/trace.json")'),
    (
        'def ready(p):\n    p.export_chrome_trace("out/trace.json")\n'
        '    torch.save(model.state_dict(), "saved/window.pt")\n',
        "ready",
    ),
]


def schedule_and_ramp(random):
    """The lines that set `ramp`, which the learning rate reads, and a schedule that may "
    "share a number with it."""
    numbers = {
        "wait": random.choice([0, 1, 2, 5, 40, 90]),
        "warmup": random.choice([0, 1, 1, 2, 30]),
        "active": random.choice([0, 1, 2, 3, 3, 3, 6]),
        "repeat": random.choice([0, 1, 1, 3]),
        "skip_first": random.choice([0, 0, 0, 70]),
    }
    name = random.choice(["wait", "warmup"])
    parser = (
        "parser = argparse.ArgumentParser()\n"
        f'parser.add_argument("--{name}", type=int, default={numbers[name]})\n'
        "args = parser.parse_args([])\n"
    )
    lines, numbers[name] = random.choice(
        [
            *[("ramp = 3\n", numbers[name])] * 4,
            (f"ramp = 3\nPAUSE = {numbers[name]}\n", "PAUSE"),
            (parser + "ramp = 3\n", f"args.{name}"),
            (f"PAUSE = {numbers[name]}\nramp = PAUSE\n", "PAUSE"),
            (parser + "ramp = sum(vars(args).values())\n", f"args.{name}"),
        ]
    )
    return lines, f"schedule({', '.join(f'{key}={value}' for key, value in numbers.items())})"


def indented(lines):
    return ["    " + line for line in lines]


def own_loop(random):
    ramp, schedule = schedule_and_ramp(random)
    function, handler = random.choice(HANDLERS)
    made = f"profile(schedule={schedule}, on_trace_ready={handler})"
    holder = random.choice(["with", "with", "with", "start", "each batch"])
    step = random.choice(["batch", "batch", "epoch", "never"])
    batch = ["train_step(0.1 / (1 + ramp + index))"]
    if holder == "each batch":
        batch = [f"with {made} as prof:", *indented(batch)]
    elif random.random() < 0.15:
        shown = random.choice(["", "train_step(0.05).item(), "])
        inner = ["with profile() as detail:", "    train_step(0.01)", f"print({shown}detail.key_averages())"]
        batch += ["if index == 3:", *indented(inner)]
    if random.random() < 0.1:
        batch += ["if prof.step_num == 5:", "    break"]
    epoch = [
        f"for index in range({random.choice([4, 9, 20])}):",
        *indented(batch + ["prof.step()"] * (step == "batch")),
        *["with torch.no_grad():", "    validations.append(model(torch.randn(4)).item())"]
        * random.randrange(2),
        'torch.save(model.state_dict(), f"saved/epoch{epoch}.pt")',
        *["prof.step()"] * (step == "epoch"),
    ]
    run = [f"for epoch in range({random.randint(1, 3)}):", *indented(epoch)]
    if holder == "with":
        run = [f"with {made} as prof:", *indented(run)]
        run += ['prof.export_chrome_trace("out/last.json")'] * (random.random() < 0.15)
    elif holder == "start":
        run = [f"prof = {made}", "prof.start()", *run, *["prof.stop()"] * random.randrange(2)]
    is_split = random.random() < 0.4
    steps = "from steps import model, train_step\n" if is_split else STEPS
    program = HEAD + steps + ramp + function + "\n".join(run) + "\n"
    return {"train.py": program, **({"steps.py": STEPS} if is_split else {})}


def lightning(random):
    ramp, schedule = schedule_and_ramp(random)
    profiler = random.choice([f'PyTorchProfiler(dirpath="out", schedule={schedule})'] * 4 + ['"pytorch"'])
    options = random.choice(["", "", "val_check_interval=3, ", "accumulate_grad_batches=4, "])
    return {
        "train.py": HEAD + ramp + MODULE + f"""\
trainer = pl.Trainer(
    max_epochs={random.randint(1, 4)}, {options}profiler={profiler},
    logger=False, enable_progress_bar=False, enable_model_summary=False,
    callbacks=[ModelCheckpoint(dirpath="saved", monitor="loss", save_top_k=2)],
)
train = DataLoader(torch.randn({random.choice([4, 8, 20])}, 4))
trainer.fit(model, train, DataLoader(torch.randn({random.choice([2, 6])}, 4)))
"""
    }  # fmt: skip


def random_program(random):
    return lightning(random) if random.random() < 0.3 else own_loop(random)
