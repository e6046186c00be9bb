"""A Hugging Face Trainer, with a callback that drives a torch profiler."""

from __future__ import annotations

from programs.callbacks import Hooks, owning_callback, stepping_callback
from programs.draft import Draft, lines
from programs.values import keywords, number

EVENT = "(self, args_, state, control, **kwargs)"
HOOKS = Hooks(
    "transformers.TrainerCallback",
    starts=[f"on_train_begin{EVENT}", f"on_epoch_begin{EVENT}"],
    steps=[
        f"{name}{EVENT}" for name in ("on_step_end", "on_step_begin", "on_substep_end", "on_optimizer_step")
    ],
    stops=[f"on_train_end{EVENT}", f"on_epoch_end{EVENT}"],
    counters=["state.global_step"],
)
MODEL = """
    class Classifier(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.layer = torch.nn.Linear(3, 2)

        def forward(self, point, labels):
            logits = self.layer(point)
            return {'loss': torch.nn.functional.cross_entropy(logits, labels), 'logits': logits}
    """
QUIET = "output_dir='out', use_cpu=True, report_to=[], save_strategy='no', disable_tqdm=True"
STOPPING = """
    class Stopping(transformers.TrainerCallback):
        def on_step_end(self, args_, state, control, **kwargs):
            control.should_training_stop |= state.global_step >= 4
    """


def data_set(draft: Draft, phase: str, batch_count: int, batch_size: int) -> str:
    row_count = batch_count * batch_size - draft.rng.randrange(batch_size)
    if draft.rng.random() < 0.7:
        draft.program.facts.append(f"data.{phase}={batch_count}")
    count = number(draft, row_count, f"{phase}_rows")
    return f"[{{'point': torch.randn(3), 'labels': 0}} for _ in range({count})]"


def trained(draft: Draft, callback: str) -> str:
    rng = draft.rng
    size = rng.choice([1, 2, 4])
    numbers = {"per_device_train_batch_size": size}
    numbers.update(
        {"max_steps": rng.randint(4, 12)} if rng.random() < 0.5 else {"num_train_epochs": rng.randint(1, 3)}
    )
    if draft.maybe(0.35, "accumulation in a trainer"):
        numbers["gradient_accumulation_steps"] = rng.randint(2, 3)
    data, words = f"train_dataset={data_set(draft, 'train', rng.randint(3, 9), size)}", {}
    if draft.maybe(0.4, "evaluation in a trainer"):
        data += f", eval_dataset={data_set(draft, 'val', rng.randint(1, 3), 2)}"
        numbers.update(per_device_eval_batch_size=2, eval_steps=rng.randint(2, 5))
        words["eval_strategy"] = repr(rng.choice(["steps", "steps", "epoch"]))
        if draft.maybe(0.15, "eval_on_start"):
            words["eval_on_start"] = "True"
    options = {key: number(draft, value, key, chance=0.25) for key, value in numbers.items()}
    draft.define(MODEL)
    if stops_early := draft.maybe(0.06, "should_training_stop"):
        draft.define(STOPPING)
    is_added = draft.maybe(0.3, "add_callback")
    passed, callbacks = keywords(draft, {**options, **words}, "training"), "" if is_added else callback
    return lines(
        f"settings = transformers.TrainingArguments({QUIET}, {passed})",
        f"trainer = transformers.Trainer(Classifier(), settings, {data}, callbacks=[{callbacks}])",
        f"trainer.add_callback({callback})" if is_added else "",
        "trainer.add_callback(Stopping)" if stops_early else "",
        "trainer.train()",
        "trainer.evaluate()" if words and draft.maybe(0.3, "evaluate() after train()") else "",
    )


def compose(draft: Draft) -> str:
    draft.program.forms.add("Hugging Face")
    write = draft.rng.choice([owning_callback, stepping_callback])
    return write(draft, HOOKS, lambda callback: trained(draft, callback))
