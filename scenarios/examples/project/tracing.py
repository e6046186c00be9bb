import contextlib

from torch.profiler import profile, schedule, tensorboard_trace_handler


def maybe_profile(enabled):
    if not enabled:
        return contextlib.nullcontext()
    return profile(
        schedule=schedule(wait=2, warmup=1, active=3, repeat=1),
        on_trace_ready=tensorboard_trace_handler("traces"),
    )
