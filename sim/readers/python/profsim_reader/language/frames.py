"""Running a function's body in its scope."""

from __future__ import annotations

from .. import limits
from ..machine import Machine
from ..values.objects import Function, Scope
from ..values.unknown import Value


def run_body(m: Machine, function: Function, scope: Scope) -> Value:
    if len(m.stack) >= limits.CALL_DEPTH:
        raise limits.Halt(f"calls are nested past the limit of {limits.CALL_DEPTH} at {{here}}")
    outer = m.scope, m.node, m.context
    m.stack.append((function, len(m.tentative) + len(m.pending)))
    m.scope, m.node, m.context = scope, function.node, scope.context
    m.seen.functions.add(function.node)
    try:
        body = function.node.body
        return m.run_block(body) if isinstance(body, list) else m.evaluate(body)
    except limits.Halt:
        m.halted_at = m.halted_at or m.here()
        raise
    finally:
        m.scope, m.node, m.context = outer
        m.stack.pop()
