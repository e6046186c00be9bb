"""Watch step(). It runs for every batch, so its usual path is a few comparisons and one store."""

from __future__ import annotations

import sys
from types import FrameType
from typing import Any, Protocol

from ..patches import Function, Patches, hide_wrapper
from ..script_log import ScriptLog
from ..sites import user_site
from .batches import Batches
from .profiles import Profiles
from .watched import Call, Watched, scheduled_action


class Hooks(Protocol):
    patches: Patches
    script: ScriptLog
    batches: Batches
    profiles: Profiles


def wrap_step(session: Hooks, original: Function) -> Function:
    profiles = session.profiles
    patches, objects, frame_at = session.patches, profiles.objects, sys._getframe
    batches, script = session.batches, session.script

    def step(profile: Any, /) -> Any:
        watched = objects.get(id(profile))
        if watched is None or watched.index is None or patches.is_off:
            return original(profile)
        try:
            frame = frame_at(1)
            call = watched.step_calls.get((id(frame.f_code), frame.f_lasti))
            is_usual = profile.step_num == watched.step_num and profile.schedule is watched.schedule
            if call is None or not is_usual or profiles.call is not None or not watched.has_stepped:
                call = _begin(session, profile, watched, frame)
            else:
                if batches.count:
                    batches.close()
                profiles.call = call
        except Exception as error:
            patches.fault(error)
            call = None
        if call is None:
            return original(profile)
        try:
            value = original(profile)
        except BaseException as error:
            patches.guarded(_end)(session, profile, call, error)
            hide_wrapper(error)
            raise
        try:
            if call.is_eventful or watched.spec.schedule is not None:
                _end(session, profile, call, None)
            else:
                profiles.call, watched.step_num = None, profile.step_num
                script.add(call.token)
        except Exception as error:
            patches.fault(error)
        return value

    return step


def _begin(session: Hooks, profile: Any, watched: Watched, frame: FrameType) -> Call | None:
    key = id(frame.f_code), frame.f_lasti
    if key not in watched.step_calls:
        call = watched.step_calls[key] = Call(watched, "step", user_site(frame))
        call.code, call.token = frame.f_code, session.script.token_of(call.event())
    call = watched.step_calls[key]
    session.profiles.note_assignments(profile, watched, call.site)
    watched.has_stepped = True
    return call if session.profiles.begin(call) else None


def _end(session: Hooks, profile: Any, call: Call, error: BaseException | None) -> None:
    watched = call.watched
    has_advanced, watched.step_num = profile.step_num != watched.step_num, profile.step_num
    if has_advanced and not watched.spec.is_safe:
        session.profiles.observe_action(watched, watched.step_num, scheduled_action(profile), call.site)
    # An interrupt that comes once an idle step has been counted has left nothing undone.
    is_whole = has_advanced and not call.is_eventful and not isinstance(error, Exception)
    session.profiles.end(call, None if is_whole else error)
