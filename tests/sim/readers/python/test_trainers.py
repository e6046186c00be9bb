"""Lightning, Hugging Face and Accelerate. The core's order of hooks is stood in for by a fixed one."""

from reading import answer, first_doubt, flat

LIGHTNING = """
import lightning as L
class Net(L.LightningModule):
    def training_step(self, batch, batch_idx): return model(batch)
{}
data = torch.utils.data.DataLoader(torch.ones(20, 2), batch_size=2)
L.Trainer(accelerator="cpu", {}).fit(Net(), data, data)
"""


def test_a_trainer_with_its_own_profiler_is_the_cores_to_simulate():
    scenario = answer(LIGHTNING.format("", "profiler='pytorch', max_epochs=2, logger=False"))["scenario"]
    assert (scenario["host"], scenario["trainer"], scenario["calls"]) == (
        "lightning",
        {"max_epochs": 2},
        ["fit"],
    )
    assert scenario["data"] == {"train": 10}


def test_validation_needs_a_validation_step():
    program = LIGHTNING.format("    def validation_step(self, batch, batch_idx): pass", "profiler='pytorch'")
    assert answer(program)["scenario"]["data"] == {"train": 10, "val": 10}


def test_a_hook_that_may_steer_the_trainer_is_not_ignored():
    hook = "    def on_train_batch_end(self, *_): self.trainer.should_stop = True"
    assert first_doubt(answer(LIGHTNING.format(hook, "profiler='pytorch'")))


def predicting(loader_arguments):
    loader = f"torch.utils.data.DataLoader(torch.ones(9, 2), {loader_arguments})"
    hook = f"    def predict_dataloader(self): return {loader}"
    return answer(
        LIGHTNING.format(hook, "profiler='pytorch'").replace("fit(Net(), data, data)", "predict(Net())")
    )


def test_a_loader_that_lightning_cannot_build_again_is_not_passed():
    assert "by position" in str(first_doubt(predicting("4")))
    assert predicting("batch_size=4")["scenario"]["data"] == {"predict": 3}


def test_prediction_does_not_drop_the_last_batch():
    assert predicting("batch_size=4, drop_last=True")["scenario"]["data"] == {"predict": "unknown"}


def test_a_callbacks_hooks_run_in_the_order_given():
    callback = """
class Trace(L.Callback):
    def on_train_start(self, trainer, module): self.p = profile(PLAN); self.p.start()
    def on_train_batch_end(self, trainer, module, outputs, batch, index):
        if index % 2 and trainer.global_step < 4: self.p.step()
"""
    batch = {"repeat": 4, "calls": ["batch:train", "update", "on_train_batch_end"]}
    questions = []

    def ask(question):
        questions.append(question)
        return {"hooks": ["on_train_start", "on_train_epoch_start", batch]}

    script = answer(LIGHTNING.format(callback, "max_steps=4, callbacks=Trace()"), ask=ask)["scenario"][
        "script"
    ]
    assert list(flat(script)) == ["create", "start", "batch", "batch", "step", "batch", "batch"]
    assert questions[0] == {
        "host": "lightning",
        "trainer": {"max_steps": 4},
        "data": {"train": 10},
        "calls": ["fit"],
    }


def hugging_face(hook):
    program = f"""
from transformers import Trainer, TrainerCallback, TrainingArguments
class Stepper(TrainerCallback):
    def {hook}
with profile(PLAN) as p:
    Trainer(model, TrainingArguments("out"), train_dataset=range(80), callbacks=[Stepper]).train()
"""
    steps = {"repeat": 10, "calls": ["batch:train", "update", "on_step_end"]}
    return answer(program, ask=lambda question: {"hooks": ["on_train_begin", steps, "on_train_end"]})


def test_a_callback_can_end_the_training():
    hook = (
        "on_step_end(self, args, state, control, **_): p.step(); "
        "control.should_training_stop = state.global_step > 1"
    )
    assert list(flat(hugging_face(hook)["scenario"]["script"]))[2:] == [
        "batch",
        "step",
        "batch",
        "step",
        "leave",
    ]


def test_a_hook_whose_timing_is_not_modelled_is_not_ignored():
    assert "on_log" in first_doubt(hugging_face("on_log(self, *_, **more): p.step()"))[0]["unknown"]


def test_accelerate_exports_after_its_block():
    result = answer("""
        from accelerate import Accelerator, ProfileKwargs
        with Accelerator(kwargs_handlers=[ProfileKwargs(output_trace_dir="out")]).profile(): model(x)
    """)
    assert result["scenario"]["script"][-2:] == ["leave", {"export_to": "out/profile_0.json"}]


def test_a_trainer_that_lightning_refuses_is_the_cores_to_explain():
    program = "p = profile(PLAN)" + LIGHTNING.format("", "val_check_interval=99")
    scenario = answer(program, ask=lambda question: {"fail": "too large"})["scenario"]
    assert (scenario["host"], scenario["trainer"]) == ("lightning", {"val_check_interval": 99})
