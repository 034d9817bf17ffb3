"""Gates a browser: the actions of a browser-use agent, or a page that your code drives."""

from __future__ import annotations

import importlib.metadata
import importlib.util
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import quote_plus

from .. import AsyncGuard, CheckResult, Guard
from .._gate import Gate
from .._targets import BROWSER, FILESYSTEM, Check
from ._page import GuardedPage, form_check, navigation_checks
from ._support import needs_extra

if TYPE_CHECKING:
    from browser_use import Tools

# Playwright alone is enough for wrap_page, and importing browser-use takes seconds.
with needs_extra("browser-use"):
    if not any(map(importlib.util.find_spec, ("browser_use", "playwright"))):
        raise ModuleNotFoundError("No module named 'browser_use'", name="browser_use")

__all__ = ["GuardedBrowser"]

_HARMLESS_ACTIONS = ("done", "wait")
_FILE_ACTIONS = {"read_file": "read", "write_file": "write", "replace_file": "write"}
_SEARCH_URLS = {
    "duckduckgo": "https://duckduckgo.com/?q=",
    "google": "https://www.google.com/search?q=",
    "bing": "https://www.bing.com/search?q=",
}


class GuardedBrowser:
    """Checks what a browser is asked to do.

    ``guard`` replaces ``guard_url`` and ``agent_id``, and ``scopes`` maps the name of a custom
    action to its scope where the guess would be wrong.
    """

    def __init__(
        self,
        guard_url: str = "",
        agent_id: str = "",
        *,
        guard: Guard | AsyncGuard | None = None,
        scopes: Mapping[str, str] | None = None,
        wait_for_approval: bool = False,
        approval_timeout: float = 300,
    ) -> None:
        guard = guard or Guard(guard_url, agent_id)
        self._gate = Gate(guard, "browser_use", wait_for_approval, approval_timeout, scopes)

    def check_navigation(self, url: str) -> CheckResult:
        """Return the verdict on going to ``url``. It neither raises nor waits."""
        results = [self._gate.ask("goto", check) for check in navigation_checks(url)]
        return max(results, key=lambda result: (result.denied, result.needs_approval))

    def wrap_page(self, page: Any) -> Any:
        """Return a gated view of a browser-use page, or of a sync or async Playwright page.

        A refusal raises a :class:`~vanzik.VanzikError`, which is a PermissionError.
        """
        if type(page).__module__.startswith("browser_use."):
            _check_release()
        return GuardedPage(self._gate, page)

    def guard_tools(self, tools: Tools[Any] | None = None) -> Tools[Any]:
        """Gate every action of ``tools``, in place, and return it for ``Agent(tools=...)``.

        A browser-use agent acts through these, not through a page. A refusal reaches the
        model as the action's error. Actions that are registered later are gated too.
        """
        _check_release()
        if tools is None:
            with needs_extra("browser-use"):
                from browser_use import Tools
            tools = Tools()
        registry = tools.registry
        execute = registry.execute_action

        async def gated(action_name: str, params: dict[str, Any], **context: Any) -> Any:
            # browser-use itself rejects an action that is not registered.
            if action := registry.registry.actions.get(action_name):
                arguments = action.param_model(**params).model_dump()
                if action.function.__module__.startswith("browser_use.tools."):
                    checks = await _builtin_checks(action_name, arguments, context)
                else:
                    checks = self._gate.plan(action_name, action.description, arguments)
                await self._gate.enforce_async(action_name, checks)
            return await execute(action_name, params, **context)

        registry.execute_action = gated  # type: ignore[assignment, method-assign]
        return tools


def _check_release() -> None:
    """Refuse a browser-use whose actions would not come through the gate."""
    with suppress(importlib.metadata.PackageNotFoundError):
        release = importlib.metadata.version("browser-use")
        if not release.startswith("0."):
            raise ImportError(
                f"this adapter cannot gate browser-use {release}, only releases before 1.0. "
                'Run: pip install "browser-use<1"',
                name="browser_use",
            )


async def _builtin_checks(
    name: str, arguments: dict[str, Any], context: dict[str, Any]
) -> list[Check]:
    if name in _HARMLESS_ACTIONS:
        return []
    if name == "navigate":
        return navigation_checks(arguments["url"])
    if name == "search" and (engine := _SEARCH_URLS.get(arguments["engine"].lower())):
        return navigation_checks(engine + quote_plus(arguments["query"]))
    if name in _FILE_ACTIONS:
        return [_file_check(_FILE_ACTIONS[name], arguments["file_name"], context)]

    session = context.get("browser_session")
    page_url = await session.get_current_page_url() if session else ""
    if name in ("input", "send_keys"):
        return [form_check(page_url)]
    if name == "upload_file":
        return [form_check(page_url), _file_check("read", arguments["path"], context)]
    return [Check(BROWSER, name, url=page_url)]


def _file_check(action: str, path: str, context: dict[str, Any]) -> Check:
    """Return the check for a file that the user offered, or else one in the agent's folder."""
    files = context.get("file_system")
    if files and (action != "read" or path not in (context.get("available_file_paths") or ())):
        path = str(files.get_dir() / path)
    return Check(FILESYSTEM, action, path=path)
