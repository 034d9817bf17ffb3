"""The ``@guarded`` decorator."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from ._async_guard import AsyncGuard
from ._gate import Gate
from ._guard import Guard
from ._targets import CWD_NAMES, SHELL, Check, call_arguments, command_text, tool_checks

F = TypeVar("F", bound=Callable[..., Any])

_SHELL_EXTRAS = ("args", "argv", "arguments", *CWD_NAMES)


def guarded(
    scope: str,
    guard: Guard | AsyncGuard | None = None,
    wait_for_approval: bool = False,
    approval_timeout: float = 300,
    *,
    action: str = "",
    session_id: str = "",
    est_cost: float = 0.0,
    meta: Mapping[str, object] | None = None,
) -> Callable[[F], F]:
    """Check each call of a function, coroutine function or method before it runs.

    For scope ``shell`` the first argument is the command. For other scopes, the paths, URLs
    and domains among the arguments are checked. A refusal raises a :class:`VanzikError`.

    The keywords are those of :meth:`Guard.check`. A call's own ``est_cost`` argument counts if
    it is higher, and its ``session_id`` argument if none is given here.
    """
    if not isinstance(scope, str):
        raise TypeError('guarded needs a scope, as in @guarded("shell")')
    least_cost = _dollars(est_cost)
    notes = tuple((key, str(value)) for key, value in (meta or {}).items())

    def decorate(function: Any) -> Any:
        if isinstance(function, staticmethod | classmethod):
            return type(function)(decorate(function.__func__))
        name = getattr(function, "__name__", type(function).__name__)
        signature = inspect.signature(function)

        def plan(args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Check]:
            arguments = call_arguments(signature, args, kwargs)
            cost = max(least_cost, _dollars(arguments.get("est_cost")))
            session = session_id or str(arguments.get("session_id") or "")
            checks = []
            for check in tool_checks(name, scope, _targets(scope, signature, arguments)):
                if check.scope == scope:
                    check = check._replace(action=action or check.action)
                checks.append(check._replace(session_id=session, meta=notes))
            return _priced(list(dict.fromkeys(checks)), scope, cost)

        gate = Gate(guard, "python_sdk", wait_for_approval, approval_timeout)
        return gate.wrap(name, function, plan)

    return cast("Callable[[F], F]", decorate)


def _dollars(value: Any) -> float:
    """Return a cost. The server would answer a bad one with 400, which may fail open."""
    cost = 0.0 if value is None else float(value)
    if not 0 <= cost < float("inf"):
        raise ValueError(f"est_cost must be a number of dollars, 0 or more, not {value!r}")
    return cost


def _priced(checks: list[Check], scope: str, cost: float) -> list[Check]:
    """Put the cost on one check, so that it is spent once: the first in the function's scope."""
    position = next((i for i, check in enumerate(checks) if check.scope == scope), 0)
    checks[position] = checks[position]._replace(est_cost=cost)
    return checks


def _targets(scope: str, signature: inspect.Signature, arguments: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments that say what a call acts on."""
    if scope != SHELL or not arguments:
        return arguments
    command = _pop_command(signature, arguments)
    extras = {key: value for key, value in arguments.items() if key in _SHELL_EXTRAS}
    # The first argument may be only a label, so one that is named as a command counts too.
    named = {f"named_{key}": arguments[key] for key in ("command", "cmd") if key in arguments}
    return {"command": command_text(command), **extras, **named}


def _pop_command(signature: inspect.Signature, arguments: dict[str, Any]) -> object:
    """Take out a shell function's first argument."""
    first = next(iter(arguments))
    parameter = signature.parameters.get(first)
    if parameter is None or parameter.kind is parameter.VAR_KEYWORD:
        # The caller chose the order of `**kwargs`, so a name says more than a position.
        first = next((name for name in ("command", "cmd", "args") if name in arguments), first)
    command = arguments.pop(first)
    if parameter and parameter.kind is parameter.VAR_POSITIONAL:
        # `*args` may start with a whole command, which must not be quoted into one harmless word.
        return " ".join(command_text(part) for part in (command[0], command[1:]) if part)
    return command
