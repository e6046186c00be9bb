"""A Lightning program: with the Trainer's own profiler, or with hooks that drive a torch profiler."""

from __future__ import annotations

from trainers.lightning import trainer_options

from programs import profilers
from programs.callbacks import Hooks, owning_callback, owning_methods, stepping_callback
from programs.data import data_loader
from programs.draft import Draft, lines, under
from programs.values import keywords, number, switch

EVENT = "(self, trainer, module)"
HOOKS = Hooks(
    "pl.Callback",
    starts=[f"on_train_start{EVENT}", f"on_fit_start{EVENT}", f"on_train_epoch_start{EVENT}"],
    steps=[
        "on_train_batch_end(self, trainer, module, outputs, batch, batch_idx)",
        "on_train_batch_start(self, trainer, module, batch, batch_idx)",
        "on_train_batch_end(self, trainer, *args, **kwargs)",
        "on_validation_batch_end(self, trainer, module, outputs, batch, batch_idx, dataloader_idx=0)",
        "on_before_optimizer_step(self, trainer, module, optimizer)",
    ],
    stops=[f"on_train_end{EVENT}", f"on_fit_end{EVENT}", f"on_train_epoch_end{EVENT}"],
    counters=["trainer.global_step", "trainer.current_epoch"],
)
MODULE_HOOKS = Hooks(
    "pl.LightningModule",
    starts=["on_train_start(self)", "on_fit_start(self)", "on_train_epoch_start(self)"],
    steps=["on_train_batch_end(self, *_)", "on_train_batch_start(self, *_)", "on_after_backward(self)"],
    stops=["on_train_end(self)", "on_fit_end(self)", "on_train_epoch_end(self)"],
    counters=["self.global_step", "self.current_epoch", "self.trainer.global_step"],
)
# Each ends the training early, which the Trainer's options do not show.
EARLY_ENDS = {
    "should_stop": "def on_before_zero_grad(self, _):\n    self.trainer.should_stop = self.global_step >= 3",
    "a return of -1": "def on_train_batch_start(self, batch, index):\n    return -1 if index == 3 else None",
}
MODULE = """
    class Task(pl.LightningModule):
        def __init__(self):
            super().__init__()
            self.layer = torch.nn.Linear(3, 1)

        def training_step(self, batch, batch_idx):
            return self.layer(batch).sum()

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), lr=0.01)
        $methods
    """
STEP_METHODS = {"val": "validation_step", "test": "test_step", "predict": "predict_step"}
CALLS = {
    "fit": ["fit"],
    "fit and test": ["fit", "test"],
    "validate and fit": ["validate", "fit"],
    "test": ["test"],
    "predict": ["predict"],
}
PHASES = {"fit": ["train", "val"], "validate": ["val"], "test": ["test"], "predict": ["predict"]}
QUIET = {"logger": "False", "enable_checkpointing": "False", "enable_progress_bar": "False"}


def define_task(draft: Draft, calls: list[str], hooks: str) -> dict[str, str]:
    """Define the module and its data, and return what each call passes after the module."""
    phases = list(dict.fromkeys(phase for call in calls for phase in PHASES[call]))
    if "val" in phases and "validate" not in calls and draft.rng.random() < 0.4:
        phases.remove("val")
    loaders = {
        phase: data_loader(draft, draft.rng.randint(2, 12 if phase != "val" else 6), phase)
        for phase in phases
    }
    methods = [
        under(f"def {STEP_METHODS[phase]}(self, batch, batch_idx)", "return self.layer(batch).sum()")
        for phase in phases
        if phase in STEP_METHODS
    ]
    loader_methods = [under(f"def {phase}_dataloader(self)", f"return {loaders[phase]}") for phase in phases]
    if draft.maybe(0.25, "LightningDataModule"):
        draft.define("$text", text=under("class Data(pl.LightningDataModule)", lines(*loader_methods)))
        passed = dict.fromkeys(calls, ", datamodule=Data()")
    elif draft.maybe(0.2, "loaders in the LightningModule"):
        methods += loader_methods
        passed = dict.fromkeys(calls, "")
    else:
        passed = {
            call: "".join(f", {loaders[each]}" for each in PHASES[call] if each in loaders) for call in calls
        }
    if draft.maybe(0.05):
        methods.insert(0, draft.pick("early end", EARLY_ENDS))
    draft.define(MODULE, methods=lines(*methods, hooks))
    return passed


def trained(draft: Draft, calls: list[str], hooks: str = "", **given: str) -> str:
    passed = define_task(draft, calls, hooks)
    options = {
        key: number(draft, value, key, chance=0.25) if type(value) is int else repr(value)
        for key, value in trainer_options(draft.rng).items()
    }
    model = "Task()"
    if "profiler" in given and draft.maybe(0.03, "torch.compile"):
        model = "torch.compile(Task(), backend='eager')"
    elif "profiler" in given and draft.maybe(0.06, "weight averaging"):
        given["callbacks"] = "[pl.callbacks.StochasticWeightAveraging(swa_lrs=0.01)]"
    fixed = ", ".join(f"{key}={value}" for key, value in {**given, "accelerator": "'cpu'", **QUIET}.items())
    return lines(
        f"task = {model}",
        f"trainer = pl.Trainer({fixed}, {keywords(draft, options, 'trainer_options')})",
        *(f"trainer.{call}(task{passed[call]})" for call in calls),
    )


def own_profiler(draft: Draft) -> str:
    if draft.maybe(0.2):
        return draft.pick(
            "Lightning profiler", {name: repr(name) for name in ("pytorch", "simple", "advanced")}
        )
    options = {"dirpath": "'profile'", "filename": "'summary'"}
    if draft.rng.random() < 0.8:
        options["schedule"] = profilers.schedule(draft)
    if draft.maybe(0.35):
        options["on_trace_ready"] = profilers.handler(draft)
    if draft.maybe(0.05, "export_to_chrome=False"):
        options["export_to_chrome"] = "False"
    made = f"lightning.pytorch.profilers.PyTorchProfiler({keywords(draft, options, 'options')})"
    if draft.maybe(0.2):
        return f"{made} if {switch(draft, draft.rng.random() < 0.8, 'profiling_on')} else None"
    return made


def compose(draft: Draft) -> str:
    draft.program.forms.add("Lightning")
    if draft.rng.random() < 0.55:
        return trained(draft, draft.pick("calls", CALLS, plain_chance=0.5), profiler=own_profiler(draft))
    if draft.maybe(0.25, "a LightningModule that owns the profiler"):
        return trained(draft, ["fit"], owning_methods(draft, MODULE_HOOKS))
    write = draft.rng.choice([owning_callback, owning_callback, stepping_callback])
    return write(draft, HOOKS, lambda callback: trained(draft, ["fit"], callbacks=f"[{callback}]"))
