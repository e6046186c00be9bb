"""`profsim.torch.profile` in the place of PyTorch's own. Conformance does the same for random jobs."""

import gc
import inspect
import json
import weakref
from pathlib import Path

import profsim.torch
import pytest
import torch
from jobs import only_trace
from loops import batch, batches_in_table, run, traces_in, window
from profsim import ProfsimWarning
from profsim.torch import ProfilerAction, ProfilerActivity, profile, tensorboard_trace_handler
from torch.utils.data import DataLoader

pytestmark = pytest.mark.filterwarnings(
    "error::profsim.ProfsimWarning", "ignore:Profiler won't be using warmup"
)


def test_it_has_every_name_and_takes_every_argument_of_pytorchs():
    assert set(torch.profiler.__all__) <= set(dir(profsim.torch))
    parameters = inspect.signature(torch.profiler.profile).parameters.values()
    assert isinstance(profile(**{each.name: each.default for each in parameters}), torch.profiler.profile)


def test_a_handler_sees_what_it_would_see_of_pytorchs_own():
    def seen_with(module):
        seen = []

        def handler(given):
            seen.append((given is prof, given.step_num, batches_in_table(given.key_averages())))

        numbers = module.schedule(wait=1, warmup=1, active=2, repeat=2)
        with module.profile(schedule=numbers, on_trace_ready=handler) as prof:
            for index in range(10):
                seen.append((prof.step_num, prof.current_action))
                run(prof, 1, index)
        return seen

    assert seen_with(profsim.torch) == seen_with(torch.profiler)
    assert list(Path().iterdir()) == []


def test_without_a_handler_each_window_gets_a_file_and_the_last_step_opens_none():
    with window(wait=0, warmup=0, repeat=0) as prof:
        run(prof, 4)
    assert traces_in() == ["train:0-1 [0, 1]", "train:2-3 [2, 3]"]


@pytest.mark.parametrize("use_gzip", [False, True])
def test_a_handlers_file_says_that_it_is_partial_and_has_no_label_for_the_empty_step(use_gzip):
    with window(active=5, on_trace_ready=tensorboard_trace_handler("tb", use_gzip=use_gzip)) as prof:
        run(prof, 4)
    assert traces_in("tb") == ["train:2-3 [2, 3]*"]
    assert only_trace("tb")["traceName"] == str(next(Path("tb").iterdir()))
    assert not Path("traces").exists()


@pytest.mark.parametrize("with_stack", [False, True])
def test_a_loader_that_ends_and_a_printed_loss_are_no_step(with_stack):
    loss = torch.ones(1)
    with window(wait=0, warmup=0, repeat=0, with_stack=with_stack) as prof:
        for index, _ in enumerate(DataLoader(range(2))):
            run(prof, 1, index)
        loss.item()
    assert traces_in() == ["train:0-1 [0, 1]"]


def test_a_label_that_pytorch_moves_past_its_steps_work_costs_no_step():
    moving = torch._C._profiler._ExperimentalConfig(adjust_profiler_step=True)
    with profile(dirpath="traces", with_stack=True, experimental_config=moving) as prof:
        for _ in range(3):
            torch.ones(1)
            prof.step()
    assert only_trace()["profsim"]["steps"] == [0, 1, 2]


def test_loading_alone_or_plain_python_can_be_profiled():
    with profile(dirpath="loading"):
        list(DataLoader(["a"], collate_fn=list))
    with profile(dirpath="traces", with_stack=True):
        sorted(range(9))
    assert traces_in("loading") == traces_in() == [" [0]"]


def test_a_stepped_profiler_that_is_restarted_for_nothing_writes_nothing():
    with profile(dirpath="traces", with_stack=True) as prof:
        run(prof, 2)
    with prof:
        pass
    assert traces_in() == ["train:0-1 [0, 1]"]


def test_a_phase_that_is_entered_only_to_stop_writes_nothing():
    with profile(dirpath="traces", with_stack=True) as prof:
        run(prof, 1)
        prof.set_phase("val")
    assert traces_in() == ["train:0 [0]"]


@pytest.mark.parametrize(("acc_events", "batches"), [(False, [6, 7]), (True, [2, 3, 6, 7])])
def test_results_are_those_of_the_last_window_though_another_has_begun(acc_events, batches):
    with window(repeat=0, acc_events=acc_events) as prof:
        run(prof, 10)
    assert batches_in_table(prof.key_averages()) == [f"train:{index}" for index in batches]
    assert prof.profiler.self_cpu_time_total > 0


def test_each_phase_counts_its_own_steps():
    with window(active=3) as prof:
        run(prof, 3)
        prof.set_phase("val")
        run(prof, 6, phase="val")
        prof.set_phase("train")
        run(prof, 5, first=3)
    assert traces_in() == ["train:2 [2]*", "val:2-4 [2, 3, 4]", "train:3-4 [3, 4]*"]


@pytest.mark.parametrize("resume", [lambda prof: prof.set_step(9), lambda prof: setattr(prof, "step_num", 9)])
def test_it_goes_on_from_a_checkpoints_step(resume):
    with window(repeat=0) as prof:
        resume(prof)
        run(prof, 3)
    assert traces_in() == ["train:1-2 [10, 11]"]


def test_a_schedule_function_is_asked_once_for_each_step_as_it_comes():
    asked, orders = [], {2: "RECORD", 3: "WARMUP", 4: "RECORD_AND_SAVE"}

    def function(step):
        asked.append(step)
        return ProfilerAction[orders.get(step, "NONE")]

    with profile(schedule=function, dirpath="traces") as prof:
        run(prof, 6)
    assert asked == list(range(7))
    assert traces_in() == ["train:2 [2]", "train:4 [4]"]


def test_options_and_metadata_reach_the_trace():
    prof = window(activities=iter([ProfilerActivity.CPU]), record_shapes=True, filename="run", use_gzip=True)
    prof.preset_metadata_json("before", json.dumps([1]))
    with prof:
        run(prof, 2)
        prof.add_metadata("during", "yes")
        run(prof, 2, first=2)
    trace = only_trace()
    assert (trace["before"], trace["during"], trace["record_shapes"]) == ([1], "yes", 1)
    assert trace["traceName"].startswith("traces/run.rank0.")


def test_an_execution_trace_and_stacks_can_be_had():
    observer = torch.profiler.ExecutionTraceObserver()
    observer.register_callback("et.json")
    verbose = torch._C._profiler._ExperimentalConfig(verbose=True)
    with window(execution_trace_observer=observer, with_stack=True, experimental_config=verbose) as prof:
        run(prof, 5)
    prof.export_stacks("stacks.txt")
    names = {node["name"] for node in json.loads(Path("et.json").read_text())["nodes"]}
    assert {name for name in names if name.startswith("batch/")} == {"batch/train:2", "batch/train:3"}
    assert Path("stacks.txt").exists()


def test_a_handler_may_stop_its_profiler():
    with window(wait=0, warmup=0, repeat=0, on_trace_ready=lambda given: given.stop()) as prof:
        run(prof, 2)
        assert prof.current_action == ProfilerAction.NONE
        batch(2)
    assert batches_in_table(prof.key_averages()) == ["train:0", "train:1"]


def test_a_stopped_profiler_is_freed_and_leaves_pytorch_as_it_was():
    def methods():
        return torch.profiler.record_function.__enter__, torch.autograd.profiler.profile._prepare_trace

    before = methods()
    with window() as prof:
        run(prof, 5)
    alive = weakref.ref(prof)
    del prof
    gc.collect()
    assert alive() is None and methods() == before


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"wait": 1}, TypeError, "unexpected keyword argument 'wait'"),
        ({"schedule": {"wait": 1}}, TypeError, "Schedule should be a callable"),
        ({"schedule": lambda _: "RECORD"}, ValueError, "must return a ProfilerAction"),
        ({"on_trace_ready": "folder"}, TypeError, "on_trace_ready must be a function"),
    ],
)
def test_a_bad_argument_is_refused_before_the_first_batch(arguments, error, cause):
    with pytest.raises(error, match=cause):
        profile(**arguments)


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (lambda prof: batch(0), r"step\(\) was never called"),
        (lambda prof: run(prof, 2), "train ended before step 2, and the schedule next records step 2"),
        (lambda prof: [prof.step() for _ in range(9)], "no PyTorch operator ran from train step 2 on"),
    ],
)
def test_it_says_at_the_users_line_why_nothing_was_recorded(work, cause):
    with pytest.warns(ProfsimWarning, match=f"nothing was recorded: {cause}") as caught, window() as prof:
        work(prof)
    assert caught[-1].filename == __file__
    with pytest.warns(ProfsimWarning, match="no window has been recorded"):
        assert prof.key_averages().table() == ""
