import torch
from torch.profiler import profile, schedule, tensorboard_trace_handler

model = torch.nn.Linear(4, 1)

with profile(
    schedule=schedule(wait=1, warmup=1, active=3, repeat=1),
    on_trace_ready=tensorboard_trace_handler("benchmark_traces"),
) as prof:
    for _ in range(20):
        model(torch.rand(10, 4))
