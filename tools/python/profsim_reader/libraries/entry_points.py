"""Packages that call the program's main function, or call back at its end."""

from __future__ import annotations

from ..language import attributes, calls
from ..machine import Machine
from ..values.objects import Arguments, Decorated, Function, Modelled, Native
from ..values.unknown import MISSING, Value
from .library import Library

LIBRARY = Library()
LIBRARY.model("atexit", "unregister")(lambda m, arguments: m.doubt("what runs at exit is changed at {here}"))
LIBRARY.model("absl", "app.run")(lambda m, arguments: calls.invoke(m, arguments.get(0, "main"), m.unknown()))


@LIBRARY.model("atexit", "register")
def _at_exit(m: Machine, arguments: Arguments) -> Value:
    entry = Native(lambda m, _: calls.call(m, arguments.get(0), arguments.replace(arguments.positional[1:])))
    m.write(m.world, "at exit", (entry, m.world.slots.get("at exit", ())))
    return arguments.get(0)


@LIBRARY.model("signal", "signal")
def _signal(m: Machine, arguments: Arguments) -> Value:
    m.note("signal", "assumes that no signal arrives for the handler set at {here}")
    return m.unknown()


@LIBRARY.model("hydra", "main")
def _hydra(m: Machine, arguments: Arguments) -> Value:
    def decorate(m: Machine, given: Arguments) -> Value:
        function = given.get(0)

        def run(m: Machine, passed: Arguments) -> Value:
            config = passed.get(0) or m.facts.named(m.unknown("config", "omegaconf"), "cfg", m.here())
            return calls.invoke(m, function, config)

        return Decorated(function, run)

    return Native(decorate)


def _with_flags(m: Machine, function: Function) -> Value:
    """Call a function whose parameters are the script's flags."""
    from ..outside.facts import parse

    named: dict[str, Value] = {}
    words = [
        part for word in m.request.flags for part in (word.split("=", 1) if word.startswith("--") else [word])
    ]
    parameters = [one.arg for one in (*function.node.args.args, *function.node.args.kwonlyargs)]
    for word, following in zip(words, [*words[1:], "--"]):
        name = word[2:].replace("-", "_")
        if word.startswith("--") and name in parameters:
            named[name] = True if following.startswith("--") else parse(following)
    if len(named) < sum(word.startswith("--") for word in words) or (words and not words[0].startswith("--")):
        return MISSING
    for name in parameters:
        default = function.defaults.get(name, MISSING)
        if name not in named and (default is MISSING or getattr(default, "library", "") == "typer"):
            named[name] = m.facts.named(m.unknown(), name, m.here())
    return calls.call(m, function, Arguments(m.here(), [], named))


@LIBRARY.model("fire", "Fire")
@LIBRARY.model("typer", "run")
@LIBRARY.model("tyro", "cli")
def _run_with_flags(m: Machine, arguments: Arguments) -> Value:
    return _with_flags(m, arguments.get(0)) if isinstance(arguments.get(0), Function) else MISSING


class Command(Modelled):
    """A click command. Its options are read as argparse's would be."""

    def __init__(self, function: Value) -> None:
        super().__init__()
        self.slots["function"] = function
        self.options: list[Arguments] = []

    def do_call(self, m: Machine, arguments: Arguments) -> Value:
        from .standard.flags import new_parser

        parser = new_parser(m, Arguments(m.here(), []))
        for option in self.options:
            parser.do_add_argument(m, _as_argparse(m, option))
        named = attributes.attribute_dict(parser.do_parse_args(m, Arguments(m.here(), []))).slots
        return calls.call(m, self.slots["function"], Arguments(m.here(), [], dict(named)))


def _as_argparse(m: Machine, option: Arguments) -> Arguments:
    from .. import libraries

    names = [name.partition("/")[0] for name in option.positional]
    flags = [name for name in names if name.startswith("-")]
    named = {key: value for key, value in option.named.items() if key in ("default", "required", "type")}
    if flags and len(flags) < len(names):
        named["dest"] = next(name for name in names if name not in flags)
    if any("/" in name for name in option.positional):
        named.update(action=libraries.external(m, "argparse.BooleanOptionalAction"))
    elif option.named.get("is_flag") is True:
        named.update(action="store_true")
    if not getattr(named.get("type"), "path", "").startswith("builtins."):
        kind = type(named.get("default"))
        named["type"] = libraries.external(m, f"builtins.{kind.__name__}") if kind in (int, float) else None
    return option.replace(flags or names, named)


@LIBRARY.model("click", "option argument command")
def _click(m: Machine, arguments: Arguments) -> Value:
    is_option = getattr(getattr(m.node, "func", None), "attr", "command") != "command"

    def decorate(m: Machine, given: Arguments) -> Value:
        command = given.get(0) if isinstance(given.get(0), Command) else Command(given.get(0))
        command.options += [arguments] * is_option
        return command

    return decorate(m, arguments) if isinstance(arguments.get(0), (Function, Command)) else Native(decorate)
