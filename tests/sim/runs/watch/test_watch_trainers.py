import lightning  # noqa: F401
import pytest
from watching import PRELUDE, watch_source

LIGHTNING = f"""{PRELUDE}\
import lightning as L
from lightning.pytorch.callbacks import *
from lightning.pytorch.profilers import PyTorchProfiler
class Net(L.LightningModule):
    def __init__(self, at_batch=lambda net, index: None):
        super().__init__()
        self.layer, self.at_batch = model, at_batch
    def training_step(self, batch, index):
        self.at_batch(self, index)
        return self.layer(batch).sum()
    def validation_step(self, batch, index): self.log("loss", 1.0)
    def configure_optimizers(self): return torch.optim.SGD(self.parameters(), lr=0.1)
class Stream(torch.utils.data.IterableDataset):
    def __iter__(self): return iter(torch.ones(6, 2))
def rows(count): return torch.utils.data.DataLoader(torch.ones(count, 2))
def stock(wait=1): return PyTorchProfiler("traces", schedule=schedule(wait=wait, warmup=1, active=2))
def trainer(**options):
    quiet = dict(logger=False, enable_checkpointing=False, enable_progress_bar=False)
    return L.Trainer(**{{"accelerator": "cpu", "max_epochs": 1, "profiler": stock(), **quiet, **options}})
"""


def watch_lightning(source, folder):
    return watch_source(source, folder, prelude=LIGHTNING)


def test_a_fit_is_predicted_before_its_first_batch(tmp_path):
    output = watch_lightning("trainer().fit(Net(lambda *_: print('a batch')), rows(8))", tmp_path).output
    assert output.index("predicted to write 1 trace, holding train:2-3") < output.index("a batch")


@pytest.mark.parametrize(
    ("source", "batches"),
    [
        (
            "trainer(max_epochs=9, callbacks=[EarlyStopping('loss', patience=1)], profiler=stock(5))"
            ".fit(Net(), rows(9), rows(1))",
            [["train:6-7"]],
        ),
        (
            "trainer(max_epochs=2, profiler=stock(4)).fit(Net(), torch.utils.data.DataLoader(Stream()))",
            [["train:5-6"]],
        ),
        (
            "trainer(max_steps=2, callbacks=[GradientAccumulationScheduler({0: 3})]).fit(Net(), rows(20))",
            [["train:2-3"]],
        ),
        ("trainer().fit(Net(lambda _, index: index == 6 and 1 / 0), rows(20))", [["train:2-3"]]),
        (
            "trainer().fit(Net(lambda _, index: index == 6 and os.kill(os.getpid(), 9)), rows(20))",
            [["train:2-3"]],
        ),
        ("trainer().fit(Net(lambda _, index: index == 3 and os.kill(os.getpid(), 9)), rows(20))", []),
        (
            "first = trainer(profiler=None); first.fit(Net(), rows(6)); first.save_checkpoint('c')\n"
            "trainer(max_epochs=2).fit(Net(), rows(6), ckpt_path='c')",
            [["train:2-3"]],
        ),
    ],
    ids=[
        "early stopping",
        "no length",
        "varied accumulation",
        "raises",
        "killed",
        "killed in a window",
        "resumed",
    ],
)
def test_a_fit_is_captured_as_it_ran(tmp_path, source, batches):
    run = watch_lightning(source, tmp_path)
    assert run.batches == batches


def test_each_trainer_gets_a_capture(tmp_path):
    run = watch_lightning("for wait in (1, 2): trainer(profiler=stock(wait)).fit(Net(), rows(6))", tmp_path)
    assert [(each["file"], each["traces"][0]["steps"], each["differences"]) for each in run.captures] == [
        ("capture/rank0.yaml", [2, 3], []),
        ("capture/rank0-2.yaml", [3, 4], []),
    ]


def test_what_is_not_modelled_is_said_beside_what_happened(tmp_path):
    source = (
        "own = stock(); own.STEP_FUNCTIONS = {'training_step'}; trainer(profiler=own).fit(Net(), rows(6))"
    )
    run = watch_lightning(source, tmp_path)
    assert "STEP_FUNCTIONS" in run.why_unknown
    assert "steps: [2, 3]" in run.text
