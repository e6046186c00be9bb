"""What a Lightning Trainer's options, callbacks and data come to."""

from __future__ import annotations

import ast

from ...language import attributes, iteration, operators
from ...machine import Machine
from ...outside.footprint import outline
from ...project.syntax import mentions, nodes_in
from ...source import Place
from ...values.objects import Arguments, Instance, List, is_plain
from ...values.unknown import MISSING, Cause, Unknown, Value
from ...words import words
from ..pytorch import loaders
from . import hooks

_MODELLED = words("""
    max_epochs max_steps num_sanity_val_steps limit_train_batches limit_val_batches limit_test_batches
    limit_predict_batches val_check_interval check_val_every_n_epoch accumulate_grad_batches fast_dev_run
    min_epochs min_steps
""")
_HARMLESS = words("""
    accelerator strategy devices gpus num_nodes num_processes precision logger callbacks profiler
    log_every_n_steps enable_checkpointing enable_progress_bar enable_model_summary
    gradient_clip_val gradient_clip_algorithm deterministic benchmark inference_mode use_distributed_sampler
    replace_sampler_ddp detect_anomaly plugins sync_batchnorm default_root_dir
    enable_autolog_hparams model_registry suggest_integrations checkpoint_callback progress_bar_refresh_rate
    weights_summary weights_save_path amp_backend amp_level auto_select_gpus auto_lr_find
    auto_scale_batch_size track_grad_norm terminate_on_nan flush_logs_every_n_steps log_gpu_memory
    move_metrics_to_cpu distributed_backend prepare_data_per_node stochastic_weight_avg overfit_batches
    max_time
""")
_HARMLESS_CALLBACKS = words("""
    ModelCheckpoint LearningRateMonitor ProgressBar ModelSummary DeviceStatsMonitor GPUStatsMonitor
    ThroughputMonitor OnExceptionCheckpoint ModelPruning Finetuning BasePredictionWriter Callback
    WeightAveraging
""")
HIDDEN_OPTIONS = (
    "whether the Trainer at {here} has options that the source does not show "
    "(false, with --set trainer.NAME=VALUE for those that it has)"
)
_STOPPING_WORDS = ("should_stop", "exit")
_LOOP_WORDS = ("fit_loop", "LBFGS", "dataloader_iter")


class Plan:
    """The keys of one call of a Trainer. `gaps` holds those that are not known; `doubts` has no key."""

    def __init__(self) -> None:
        self.trainer: dict[str, Value] = {}
        self.data: dict[str, Value] = {}
        self.others: dict[str, Value] = {}
        self.gaps: dict[str, Cause] = {}
        self.doubts: list[Cause] = []
        self.places: dict[str, Place] = {}

    def doubt(self, cause: Cause | None) -> None:
        self.doubts += [cause] if cause else []


def _read_option(m: Machine, plan: Plan, name: str, value: Value, place: Place) -> None:
    key = "trainer." + name
    fact = m.facts.get(key)
    value = operators.unwrapped(value) if fact is MISSING else fact
    plan.places[key] = place
    if isinstance(value, (int, float)) or (value is None and name == "check_val_every_n_epoch"):
        plan.trainer[name] = value
    elif value is not None:
        plan.gaps[key] = Cause(place, f"the Trainer's {name}, `{{code}}` at {{here}}", key)


def read_options(m: Machine, plan: Plan, arguments: Arguments) -> None:
    named = arguments.named
    for name in sorted(_MODELLED):
        if name in named or "trainer." + name in m.facts.given:
            _read_option(m, plan, name, named.get(name), arguments.place_of(name))
    if operators.truth(m, named.get("overfit_batches", 0)) is not False:
        for name in ("limit_train_batches", "limit_val_batches"):
            _read_option(m, plan, name, named["overfit_batches"], arguments.place_of("overfit_batches"))
    for name in sorted(named.keys() - _HARMLESS - _MODELLED):
        if operators.truth(m, named[name]) is not False:
            plan.doubt(
                Cause(arguments.place_of(name), f"the Trainer's option {name} at {{here}} is not modelled")
            )
    if named.get("max_time") is not None:
        plan.doubt(hooks.may_stop_early(m, "max_time"))
    if named.get("stochastic_weight_avg") is True:
        plan.others["callbacks"] = ["swa"]
    if (
        arguments.values() != list(named.values())
        and m.facts.get("values.other_trainer_options") is not False
    ):
        plan.doubt(Cause(arguments.place, HIDDEN_OPTIONS, "values.other_trainer_options"))


def read_callback(m: Machine, plan: Plan, callback: Value) -> None:
    if isinstance(callback, Instance):
        paths = attributes.outside_bases(callback.cls)
    else:
        paths = [(getattr(callback, "fields", None) or {}).get("made_by", "")]
    place = callback.cause.place if isinstance(callback, Unknown) else m.here()
    for path in paths:
        name = path.rpartition(".")[2]
        if name == "StochasticWeightAveraging":
            plan.others["callbacks"] = ["swa"]
        elif name in ("EarlyStopping", "Timer"):
            plan.doubt(hooks.may_stop_early(m, name))
        elif path.startswith("lightning.") and not name.endswith(tuple(_HARMLESS_CALLBACKS)):
            plan.doubt(Cause(place, f"what Lightning's {name} ({{here}}) does to the run is not modelled"))
        elif name == "LambdaCallback":
            plan.doubt(Cause(place, "the hooks of the LambdaCallback at {here} are not followed"))
        elif not path.startswith("lightning."):
            plan.doubt(hooks.may_stop_early(m, "a callback whose code is not read"))


def scan_hooks(m: Machine, plan: Plan, owner: Value) -> None:
    """Hooks that the core does not run must not steer the trainer."""
    for name, function in hooks.own_methods(owner).items():
        place = Place(function.scope.source, function.node)
        is_hook = name.startswith("on_") or name.endswith("_step")
        for node in nodes_in(function.node):
            word = getattr(node, "attr", None) or getattr(node, "arg", None) or getattr(node, "id", "")
            holder = getattr(getattr(node, "value", None), "attr", None) or getattr(
                getattr(node, "value", None), "id", ""
            )
            is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
            returns = name == "on_train_batch_start" and isinstance(node, ast.Return) and node.value
            if word in _STOPPING_WORDS or returns or (is_hook and isinstance(node, ast.Raise)):
                cause = hooks.may_stop_early(m, f"{name} ({place})")
                plan.doubt(cause)
            elif word in _LOOP_WORDS or (
                isinstance(node, ast.Attribute) and holder == "trainer" and is_stored
            ):
                plan.doubt(
                    Cause(place, f"{name} ({{here}}) changes how the Trainer runs, by its use of {word}")
                )
            elif (
                isinstance(node, ast.Attribute)
                and holder == "profiler"
                and word in ("step", "start", "stop", "profiler")
            ):
                plan.others.setdefault("uses_profiler", place)


def is_one_process(m: Machine, arguments: Arguments) -> bool:
    named = arguments.named
    devices = named.get("devices", named.get("gpus", named.get("num_processes", "auto")))
    listed = iteration.known_items(devices) if isinstance(devices, (List, tuple)) else None
    if named.get("num_nodes", 1) != 1:
        return False
    if devices in ("auto", None):
        if named.get("accelerator") != "cpu":
            m.note("devices", "assumes one device; on several, --set data.train gives each rank's batches")
        return True
    return len(listed) == 1 if listed is not None else is_plain(devices) and devices in (0, 1, "1")


def _length(phase: str, loader: Value) -> Value:
    is_loader = isinstance(loader, Unknown) and loader.kind == "loader" and loader.shape
    if not is_loader or not isinstance(loader.shape[0], int):
        return "unknown"
    if phase == "predict" and (loader.fields or {}).get("drop_last", False) is not False:
        return "unknown"  # Lightning keeps the last batch all the same
    dataset = (loader.fields or {}).get("dataset")
    return "unknown" if loaders.is_stream(dataset) and not loaders.is_unsized(dataset) else loader.shape[0]


def _doubt_rebuilding(m: Machine, phase: str, made: Value, is_one: bool) -> None:
    """Lightning builds a hook's loader again, naming batch_size to predict and shuffle on several ranks."""
    if phase != "predict" and is_one:
        return
    name, position = ("batch_size", 1) if phase == "predict" else ("shuffle", 2)
    for loader in (iteration.known_items(made) if isinstance(made, (List, tuple)) else None) or [made]:
        if (getattr(loader, "fields", None) or {}).get("__positional_count__", 0) > position:
            m.doubt(
                f"Lightning may refuse the loader from {phase}_dataloader() for the call at {{here}}, "
                f"since its {name} is given by position and not as {name}=..."
            )


def find_loader(m: Machine, phase: str, given: Value, owners: list[Value], is_one: bool) -> Value:
    if given is not None:
        return given
    for owner in owners:
        hook = hooks.own_hook(m, owner, f"{phase}_dataloader")
        if hook is not MISSING:
            node, made = m.node, m.invoke(hook)
            m.node = node
            _doubt_rebuilding(m, phase, made, is_one)
            return made
        bases = attributes.outside_bases(owner.cls) if isinstance(owner, Instance) else [""]
        if owner is not None and not all(base.startswith(("lightning.", "torch.")) for base in bases):
            return m.unknown()
    return None


def doubt_changing_data(m: Machine, plan: Plan, loader: Value, owners: list[Value]) -> None:
    """A hook may change the attribute that a dataset or a sampler takes its length from."""
    parts = [(getattr(loader, "fields", None) or {}).get(name) for name in ("dataset", "sampler")]
    counting = [
        one
        for part in parts
        for name, one in hooks.own_methods(part).items()
        if name in ("__len__", "__iter__")
    ]
    read = {word for function in counting for word in mentions(function.node)} - {"self"}
    changing = {
        name
        for part in parts
        for name, one in hooks.own_methods(part).items()
        if name[0] != "_" and outline(one.node).own_stores & read
    }
    for name, function in (
        [pair for owner in owners for pair in hooks.own_methods(owner).items()] if read else ()
    ):
        code = outline(function.node)
        is_hook = name.startswith("on_") or name.endswith("_step")
        if is_hook and ((code.stores | code.containers) & read or code.called & changing):
            place = Place(function.scope.source, function.node)
            plan.doubt(Cause(place, f"{name} ({{here}}) changes the length of the data"))


def read_data(m: Machine, plan: Plan, phase: str, loader: Value, is_one: bool) -> None:
    several = (
        iteration.known_items(loader) if isinstance(loader, (List, tuple)) and phase != "train" else None
    )
    fact = m.facts.get("data." + phase)
    if isinstance(fact, (int, tuple)):
        plan.data[phase] = fact
    elif (
        several is not None
        and is_one
        and "unknown" not in (lengths := [_length(phase, one) for one in several])
    ):
        plan.data[phase] = lengths or 0
    else:
        plan.data[phase] = _length(phase, loader) if is_one else "unknown"
    if loaders.is_unsized((getattr(loader, "fields", None) or {}).get("dataset")):
        if phase == "train":
            plan.data["train_unsized"] = True
        else:
            plan.doubt(Cause(m.here(), f"the {phase} data at {{here}} has no length, which is not modelled"))
    plan.places["data." + phase] = loader.cause.place if isinstance(loader, Unknown) else m.here()
