"""Work on other threads. A profiler sees its operators only with profile_all_threads."""

from __future__ import annotations

from ...language import calls
from ...machine import Machine
from ...outside import handing
from ...outside.library import Library
from ...runtime.models import Modelled
from ...values.contents import known_items
from ...values.objects import Arguments
from ...values.unknown import Value

LIBRARY = Library()


def _runs_model(m: Machine, function: Value, arguments: Arguments) -> bool:
    before = m.survey.model_call_count
    handing.hand_to_library(m, [function, *arguments.values()])
    return m.survey.model_call_count > before and m.world.slots.get("session") is not None


def _doubt_thread(m: Machine) -> None:
    m.doubt(
        "the model is called on another thread at {here}, and a trace lacks that thread's operators unless "
        "the profiler is given experimental_config=_ExperimentalConfig(profile_all_threads=True)"
    )


def _sees_all_threads(m: Machine) -> bool:
    configs = [profiler.arguments.named.get("experimental_config") for profiler in m.profilers]
    return all((getattr(one, "fields", None) or {}).get("profile_all_threads") is True for one in configs)


class Thread(Modelled):
    """One that is joined before the profiler's next call counts as a plain call."""

    def __init__(self, m: Machine, arguments: Arguments) -> None:
        super().__init__()
        self.slots.update(target=arguments.get(1, "target"), args=arguments.get(3, "args", ()))
        self.slots["kwargs"] = arguments.get(4, "kwargs") or ()
        self.work: Arguments | None = None

    def attribute(self, m: Machine, name: str) -> Value:
        return self.listed(m, name, "threading")

    def do_start(self, m: Machine, arguments: Arguments) -> None:
        items = known_items(self.slots["args"])
        given = Arguments(m.here(), items or [])
        given.more = None if items is not None else m.unknown(holds=(self.slots["args"],))
        calls.spread_named(m, given, self.slots["kwargs"])
        if _runs_model(m, self.slots["target"], given):
            self.work, self.first_event = given, len(m.events)
            _doubt_thread(m)

    def do_join(self, m: Machine, arguments: Arguments) -> None:
        if self.work is None or arguments.values() or not _sees_all_threads(m):
            return
        is_certain = all(start.events <= self.first_event for start in m.tentative)
        if is_certain and len(m.events) == self.first_event + 1:
            m.events.pop()
            m.call(self.slots["target"], self.work)


class ThreadPool(Modelled):
    def attribute(self, m: Machine, name: str) -> Value:
        return self.listed(m, name, "concurrent")

    def do_enter(self, m: Machine, arguments: Arguments) -> Value:
        return self

    def do_exit(self, m: Machine, arguments: Arguments) -> None:
        return None

    def do_submit(self, m: Machine, arguments: Arguments) -> Value:
        if _runs_model(m, arguments.get(0), arguments):
            _doubt_thread(m)
        return m.unknown(library="concurrent")

    do_map = do_imap = do_apply = do_apply_async = do_submit


LIBRARY.model("threading", "Thread")(Thread)
LIBRARY.model("concurrent.futures", "ThreadPoolExecutor")(lambda m, arguments: ThreadPool())
