import logging

import pytest
import torch

torch.set_num_threads(1)
logging.getLogger("lightning.pytorch.utilities.rank_zero").setLevel(logging.WARNING)


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    assert not torch._C._autograd._profiler_enabled(), "the test left PyTorch recording"
