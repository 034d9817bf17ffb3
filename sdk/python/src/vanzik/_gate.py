"""Enforces the checks of one call: asks, waits, spends approvals, and raises on a refusal."""

from __future__ import annotations

import functools
import inspect
import threading
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import aclosing
from typing import Any, NamedTuple

from ._async_guard import AsyncGuard
from ._guard import TIMED_OUT, UNREACHABLE, Guard
from ._results import CheckResult, VanzikApprovalRequired, VanzikApprovalTimeout, VanzikDenied
from ._targets import Check, infer_scope, tool_checks
from ._threads import run_briefly, run_until_cancelled

# The server keeps an approval for five minutes, and its answer for five more.
_REMEMBER_SECONDS = 600
_RETRY_SECONDS = 1
_LAPSED_RULES = [f"deny:approval:{why}" for why in ("expired", "unknown", "withdrawn", "mismatch")]

Held = dict[Check, CheckResult]
Planner = Callable[[tuple[Any, ...], dict[str, Any]], list[Check]]
CallKey = tuple[str, frozenset[Check]]


class _Parked(NamedTuple):
    """A call that was turned away while its approvals were open."""

    approvals: Held
    expires: float


class Gate:
    """Stands before the tools of one adapter, or before one decorated function.

    A gate that does not wait remembers each held call. Repeating that call then reuses its
    approvals: it raises no second one, and runs once when they are granted.
    """

    def __init__(
        self,
        guard: Guard | AsyncGuard | None,
        transport: str,
        wait: bool,
        timeout: float,
        scopes: Mapping[str, str] | None = None,
    ) -> None:
        self._given = guard.sync if isinstance(guard, AsyncGuard) else guard
        self._transport = transport
        self._wait = wait
        self._timeout = timeout
        self._scopes = dict(scopes or {})
        self._parked: dict[CallKey, _Parked] = {}

    @functools.cached_property
    def guard(self) -> Guard:
        """The client. A default one is made on first use, once the environment is set up."""
        return self._given or Guard()

    def plan(self, name: str, description: str, arguments: Mapping[str, object]) -> list[Check]:
        """Return the checks for a call of a framework's tool."""
        scope = self._scopes.get(name) or infer_scope(name, description)
        return tool_checks(name, scope, arguments)

    def ask(
        self, tool: str, check: Check, approval_id: str = "", waits: bool = False
    ) -> CheckResult:
        """Make one check."""
        meta = dict(check.meta) | {"transport": self._transport, "tool": tool}
        if waits:
            meta["waits"] = "true"
        if check.cwd:
            meta["cwd"] = check.cwd
        return self.guard.check(
            check.scope,
            action=check.action,
            command=check.command,
            path=check.path,
            domain=check.domain,
            url=check.url,
            session_id=check.session_id,
            est_cost=check.est_cost,
            meta=meta,
            approval_id=approval_id,
        )

    def enforce(self, tool: str, checks: list[Check]) -> None:
        """Return if the call may run now; otherwise raise a :class:`VanzikError`."""
        if held := self._open(tool, checks):
            self._settle(tool, held, threading.Event())

    async def enforce_async(self, tool: str, checks: list[Check]) -> None:
        """Like :meth:`enforce`, without blocking the event loop."""
        if held := await run_briefly(lambda: self._open(tool, checks)):
            await run_until_cancelled(lambda cancelled: self._settle(tool, held, cancelled))

    def wrap(self, tool: str, function: Callable[..., Any], plan: Planner) -> Callable[..., Any]:
        """Return ``function`` behind the checks that ``plan`` makes of its arguments."""

        def call(*args: Any, **kwargs: Any) -> Any:
            self.enforce(tool, plan(args, kwargs))
            return function(*args, **kwargs)

        async def call_async(*args: Any, **kwargs: Any) -> Any:
            await self.enforce_async(tool, plan(args, kwargs))
            return await function(*args, **kwargs)

        async def iterate_async(*args: Any, **kwargs: Any) -> AsyncIterator[Any]:
            await self.enforce_async(tool, plan(args, kwargs))
            async with aclosing(function(*args, **kwargs)) as items:
                async for item in items:
                    yield item

        if inspect.isasyncgenfunction(function):
            return functools.wraps(function)(iterate_async)
        if inspect.iscoroutinefunction(function):
            return functools.wraps(function)(call_async)
        return functools.wraps(function)(call)

    def _open(self, tool: str, checks: list[Check]) -> Held:
        """Make the checks, and return those to wait for."""
        key = (tool, frozenset(checks))
        # Popping hands a parked call's approvals to one thread only.
        parked = self._parked.pop(key, None)
        earlier = parked.approvals if parked and parked.expires > time.monotonic() else {}
        approvals: Held = {}
        for check in checks:
            # The server withdraws a `waits` approval that is not polled, as when this process
            # dies. Approvals are polled in turn, so only one that is sure to be alone says so.
            waits = self._wait and not approvals and check is checks[-1]
            result = self._resume(tool, check, earlier[check]) if check in earlier else None
            if result is None:
                result = self.ask(tool, check, waits=waits)
            if result.denied:
                self._withdraw(earlier | approvals)
                raise _denied(tool, result)
            if result.needs_approval or check in earlier:
                approvals[check] = result

        held = {check: result for check, result in approvals.items() if result.needs_approval}
        if held and not self._wait:
            self._park(key, approvals)
            raise _required(tool, next(iter(held.values())))
        return held

    def _resume(self, tool: str, check: Check, earlier: CheckResult) -> CheckResult | None:
        """Try to spend a parked approval. Return None if it has lapsed, and must be asked anew."""
        if earlier.allowed:  # It was spent while another of the call's approvals was open.
            return earlier
        result = self.ask(tool, check, earlier.approval_id)
        if result.reason.startswith(UNREACHABLE):  # Whatever the fail mode, it stays held.
            return earlier
        return None if result.matched_rule in _LAPSED_RULES else result

    def _settle(self, tool: str, held: Held, cancelled: threading.Event) -> None:
        """Wait for every approval, then spend them all."""
        deadline = time.monotonic() + self._timeout
        try:
            for result in held.values():
                left = deadline - time.monotonic()
                answer = self.guard._wait(result.approval_id, left, _RETRY_SECONDS, cancelled)
                if answer is TIMED_OUT or cancelled.is_set():
                    message = f"Vanzik blocked {tool}: nobody approved it in {self._timeout:g} s"
                    raise VanzikApprovalTimeout(message, TIMED_OUT, result.approval_id)
                if not answer.allowed:
                    raise _denied(tool, answer)
            for check, result in held.items():
                if not (spent := self.ask(tool, check, result.approval_id)).allowed:
                    raise _denied(tool, spent)
        except BaseException:
            self._withdraw(held)
            raise

    def _park(self, key: CallKey, approvals: Held) -> None:
        now = time.monotonic()
        for other, parked in self._parked.copy().items():
            if parked.expires <= now:
                self._parked.pop(other, None)
        self._parked[key] = _Parked(approvals, now + _REMEMBER_SECONDS)

    def _withdraw(self, approvals: Held) -> None:
        """Take back approvals that can no longer lead anywhere, so that nobody is asked in vain."""
        for result in approvals.values():
            if result.needs_approval:
                self.guard._answer("withdraw", result.approval_id, "withdrawn")


def _denied(tool: str, result: CheckResult) -> VanzikDenied:
    rule = f" (rule {result.matched_rule})" if result.matched_rule else ""
    return VanzikDenied(f"Vanzik denied {tool}: {result.reason}{rule}", result)


def _required(tool: str, result: CheckResult) -> VanzikApprovalRequired:
    message = (
        f"Vanzik: {tool} requires approval: {result.reason}. "
        f"Repeat the same call once a person has approved it at {result.approval_url}"
    )
    return VanzikApprovalRequired(message, result, result.approval_id, result.approval_url)
