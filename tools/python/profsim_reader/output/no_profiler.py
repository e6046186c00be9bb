"""The answer for a run that profiles nothing, with the reason."""

from __future__ import annotations

import ast

from ..language.generators import encloses
from ..machine import Machine
from ..outside.reach import mentions
from ..outside.sites import profiler_sites
from ..source import Place, Source
from ..values.unknown import Cause, Value


def _guard(site: Place, sources: list[Source]) -> Place | None:
    """The condition that most likely keeps the profiler from being made."""
    for source in [site.source, *sources]:
        branches = [node for node in ast.walk(source.tree) if isinstance(node, (ast.If, ast.IfExp))]
        branches = [node for node in branches if "__name__" not in mentions(node.test)]
        around = [node for node in branches if source is site.source and encloses(node, site.node)]
        named = [node for node in around + branches if "prof" in " ".join(mentions(node.test)).lower()]
        if found := named + around:
            return Place(source, found[0].test)
    return None


def _flag(guard: Place, sources: list[Source]) -> str | None:
    words = mentions(guard.node)
    for source in sources:
        for node in ast.walk(source.tree):
            text = node.value if isinstance(node, ast.Constant) else None
            if isinstance(text, str) and text.startswith("--") and text[2:].replace("-", "_") in words:
                return text
    return None


def hidden_profiling(m: Machine) -> Cause | None:
    """Why the run may profile after all."""
    source = m.request.source
    sources = [source, *m.request.sources.values()]
    start = Place(source, source.tree)
    has_sites = any(map(profiler_sites, sources))
    if m.other_profiler:
        return Cause(
            m.other_profiler, "`{code}` at {here} is not torch.profiler.profile, and is not modelled"
        )
    if m.unseen_profiling and not m.facts.trusts_unseen_code():
        return Cause(m.unseen_profiling, "`{code}` at {here} may profile, and its code is not read")
    if m.request.flags and not m.has_read_flags and (has_sites or m.unread_imports):
        return Cause(
            start, "the script's flags are read by code that is not followed, and may turn profiling on"
        )
    if m.unread_imports and not has_sites and "profil" in " ".join([source.text, *m.request.flags]).lower():
        unread = ", ".join(list(m.unread_imports)[:5])
        return Cause(
            start, f"any profiler is in code that is not beside the file, and was not read ({unread})"
        )
    return None


def _reason(m: Machine) -> tuple[str, Place | None]:
    sources = [m.request.source, *m.request.sources.values()]
    if m.profilers and hasattr(m.profilers[0], "trial_runs"):
        place = m.profilers[0].place
        return f"the profiler made at {place} is given to no Trainer that runs; pass it as profiler=", place
    sites = [Place(source, site) for source in sources for site in profiler_sites(source)]
    sites = [profiler.place for profiler in m.profilers] or sites
    if not sites:
        unread = ", ".join(list(m.unread_imports)[:5])
        rest = f"; these imports are not beside the file, and were not read: {unread}" if unread else ""
        return "there is no PyTorch profiler in the files that were read" + rest, None
    reason = f"the profiler at {sites[0]} is never {'started' if m.profilers else 'made'} in this run"
    guard = _guard(sites[0], sources)
    if guard:
        reason += f"; see `{guard.text}` at {guard}"
    if guard and (flag := _flag(guard, sources)):
        reason += f", and give the script's flag {flag} after --"
    return reason, guard or sites[0]


def write_no_profiler(m: Machine) -> dict[str, Value]:
    reason, place = _reason(m)
    scenario = {"host": "script", "profiler": {"enabled": False}, "script": []}
    origins = dict.fromkeys(("profiler", "profiler.enabled"), place.position()) if place else {}
    return {"scenario": scenario, "origins": origins, "notes": [reason]}
