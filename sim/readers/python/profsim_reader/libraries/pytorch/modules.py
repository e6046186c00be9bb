"""torch.nn: which calls are a model's, and so mark a batch."""

from __future__ import annotations

import re
from itertools import chain

from ...language import calls
from ...machine import Machine
from ...outside import handing, unseen
from ...outside.inert import effects
from ...outside.reach import reachable, reaches_profiler
from ...runtime import batches, collecting, members
from ...runtime.models import Native
from ...runtime.tensors import MODULE_RETURNS_ITSELF
from ...values.contents import defined, outside_bases
from ...values.lattice import held
from ...values.objects import Arguments, Dict, Instance, List
from ...values.unknown import MISSING, Cause, Unknown, Value

_NO_PARAMETERS = re.compile(
    r".*(Loss|Pool\dd|Pad\dd|ELU|ReLU6?|Dropout.*|Softmax|Shuffle|Similarity|Distance)|"
    r"SiLU|Mish|Tanh|Sigmoid|Softplus|Softsign|Hard.*|GLU|Identity|Flatten|Unflatten|Upsample|Fold|Unfold"
)
_COSTLY_STEPS = 400
_WRAPPERS = ("DistributedDataParallel", "DataParallel", "FullyShardedDataParallel")


def is_module(value: Value) -> bool:
    if isinstance(value, Instance):
        return any(path.startswith(("torch.nn.", "lightning.")) for path in outside_bases(value.cls))
    return isinstance(value, Unknown) and value.kind == "module"


def has_parameters(m: Machine, module: Value) -> bool:
    """An unknown attribute counts, since it may be a layer."""
    if not isinstance(module, Instance):
        return getattr(module, "kind", "") != "function"
    if outside_bases(module.cls) != ["torch.nn.Module"]:
        return True
    parts = chain(module.slots.values(), reachable(m, module.slots.values(), through_code=False))
    return any(type(part) is Unknown and part.kind in ("module", "parameter", "") for part in parts)


def layer(m: Machine, name: str, arguments: Arguments) -> Value:
    """An instance of one of torch.nn's classes."""
    values = arguments.values()
    if name in _WRAPPERS:
        wrapped = arguments.get(0, "module")
        if isinstance(wrapped, Instance) and "module" not in wrapped.slots:
            m.write(wrapped, "module", wrapped)
        return wrapped if is_module(wrapped) else m.unknown("module", "torch")
    if name in ("ModuleList", "ParameterList", "ModuleDict", "ParameterDict"):
        given = values[0] if values and values[0] is not None else ()
        layers = collecting.to_list(m, given) if name.endswith("List") else Dict()
        if isinstance(layers, Dict):
            collecting.update(m, layers, given)
        layers.holds_layers = True
        return layers
    inner = [one for one in reachable(m, values, through_code=False) if isinstance(one, Instance)]
    for one in inner:
        if is_module(one) and defined(one.cls, "forward") is not MISSING:
            handing.expose(m, members.special(m, one, "forward"), is_library=True)
    if inner and m.profilers and reaches_profiler(m, inner):
        m.doubt("a layer of the model made at {here} can reach a profiler")
    is_empty = bool(_NO_PARAMETERS.fullmatch(name)) and name != "PReLU"
    if is_empty or (name == "Sequential" and values and not any(has_parameters(m, part) for part in values)):
        return m.unknown("function", "torch")
    return m.unknown("parameter" if name == "Parameter" else "module", "torch")


def _call(m: Machine, module: Instance, arguments: Arguments) -> Value:
    is_model = m.inside_model == 0 and has_parameters(m, module)
    if is_model:
        batches.model_called(m, module, arguments.get(0))
    has_forward = defined(module.cls, "forward") is not MISSING or "forward" in module.slots
    if not has_forward or (is_model and _passes_over(m, module, arguments)):
        return m.unknown("data", "torch")
    m.inside_model += is_model
    first_step = m.steps
    try:
        return calls.call_method(m, module, "forward", arguments)
    finally:
        m.inside_model -= is_model
        if m.steps - first_step > _COSTLY_STEPS:
            m.survey.costly_models.add(module)


def _passes_over(m: Machine, model: Instance, arguments: Arguments) -> bool:
    """A model that changes attributes is read, until that proves costly. Then they are forgotten."""
    changed, objects = effects(m, model), held(arguments.values())
    if changed is None or (objects and reaches_profiler(m, objects)):
        return False
    takes_objects = any(not isinstance(one, (List, Dict)) or held(one.slots.values()) for one in objects)
    if (changed or takes_objects) and model not in m.survey.costly_models:
        return False
    cause = Cause(m.here(), "a value that the model called at {here} changes is not followed")
    for owner, name in changed:
        old = defined(owner.cls, name) if name not in owner.slots else owner.slots[name]
        if old is not MISSING and not isinstance(old, Unknown):
            handing.forget(m, [old], cause)
            m.write(owner, name, Unknown(cause))
    return True


def _set_mode(m: Machine, module: Instance, mode: Value) -> None:
    for part in list(reachable(m, [module], through_code=False)):
        if isinstance(part, Instance) and is_module(part):
            m.write(part, "training", mode)


def inherited(m: Machine, module: Value, name: str) -> Value:
    """What a subclass of torch.nn.Module has from it."""
    if not isinstance(module, Instance):
        return m.unknown(library="torch")
    if name == "__call__":
        return Native(lambda m, arguments: _call(m, module, arguments), module)
    if name == "training":
        return True

    def method(m: Machine, arguments: Arguments) -> Value:
        if name in ("train", "eval"):
            _set_mode(m, module, name == "train" and arguments.get(0, "mode", True))
        elif name in ("register_buffer", "register_parameter", "add_module", "__setattr__"):
            if isinstance(arguments.get(0), str):
                m.write(module, arguments.get(0), arguments.get(1))
        elif name not in MODULE_RETURNS_ITSELF and name != "__init__":
            return unseen.outside_result(m, "torch", arguments, name)
        return module

    is_method = name in MODULE_RETURNS_ITSELF or name.startswith(("register_", "add_", "__init", "__setattr"))
    return Native(method, module) if is_method else m.unknown(library="torch")
