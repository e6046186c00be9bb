import lightning as L
import torch
from lightning.pytorch.profilers import PyTorchProfiler


class Regressor(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(4, 1)

    def training_step(self, batch):
        return self.layer(batch).square().mean()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)


profiler = PyTorchProfiler(
    dirpath="traces",
    schedule=torch.profiler.schedule(wait=2, warmup=1, active=3, repeat=3),
)
trainer = L.Trainer(max_epochs=1, profiler=profiler)
trainer.fit(Regressor(), torch.utils.data.DataLoader(torch.rand(300, 4), batch_size=10))
