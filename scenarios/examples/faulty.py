import torch
from torch.profiler import profile, schedule, tensorboard_trace_handler

model = torch.nn.Linear(4, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
loader = torch.utils.data.DataLoader(torch.rand(120, 4), batch_size=10)

with profile(
    schedule=schedule(wait=2, warmup=2, active=3, repeat=1),
    on_trace_ready=tensorboard_trace_handler("traces"),
) as prof:
    for epoch in range(3):
        for batch in loader:
            model(batch).square().mean().backward()
            optimizer.step()
            optimizer.zero_grad()
        prof.step()
