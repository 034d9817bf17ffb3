import asyncio
import copy
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import PATIENCE
from vanzik import AsyncGuard, CheckResult, Guard, VanzikAuthError


def test_verdicts(guard):
    allowed, denied, held = (
        guard.check("shell", command=command) for command in ("ls -l", "forbidden x", "deploy x")
    )
    assert [(r.allowed, r.denied, r.needs_approval, bool(r)) for r in (allowed, denied, held)] == [
        (True, False, False, True),
        (False, True, False, False),
        (False, False, True, False),
    ]
    assert "Never this one" in denied.reason
    assert denied.matched_rule.startswith("deny:shell:")
    assert held.approval_id
    assert held.approval_id in held.approval_url


def test_every_field_reaches_the_audit_log(server, agent_id):
    fields = {
        "action": "read",
        "command": "ls «ü»",
        "domain": "allowed.example",
        "url": "https://allowed.example/a",
        "session_id": "child",
        "est_cost": 0.25,
    }
    guard = Guard(server.url, agent_id, parent_session_id="parent")
    guard.check("custom", path=Path("/a"), meta={"try": 2}, **fields)
    guard.check("custom", command="x", parent_session_id="other")
    first, second = server.requests(agent_id)
    assert fields.items() <= first.items()
    assert (first["path"], first["meta"]["try"]) == ("/a", "2")
    assert (first["parent_session_id"], second["parent_session_id"]) == ("parent", "other")


def test_paths_start_where_the_caller_is(guard, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert guard.check("filesystem", action="write", path=tmp_path / "workspace/a").allowed
    assert guard.check("filesystem", action="write", path="workspace/../a").denied


def test_a_link_is_judged_by_where_it_leads(guard, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("workspace").mkdir()
    Path("workspace/out").symlink_to(tmp_path / "private")
    assert guard.check("filesystem", action="read", path="workspace/in").allowed
    assert guard.check("filesystem", action="read", path="workspace/out").denied


def test_costs_add_up_in_a_session(guard, agent_id):
    results = [guard.check("cost", est_cost=0.4, session_id=agent_id) for _ in range(3)]
    assert [result.decision for result in results] == ["ALLOW", "ALLOW", "DENY"]


def test_an_approval_can_be_named_by_keyword(guard):
    held = guard.check("shell", command="deploy x").approval_id
    assert guard.wait_for_approval(id=held, timeout=0).reason == "Approval timed out"
    assert not guard.approve(id=held)  # The hook key may not.
    assert not guard.deny(id=held)


def test_an_approval_is_spent_once(server, guard, agent_id):
    held = guard.check("shell", command="deploy x")
    with server.person(agent_id):
        # Only the long poll can wake a wait with this interval.
        answer = guard.wait_for_approval(held.approval_id, PATIENCE, poll_interval=3600)
    assert answer.allowed
    assert guard.check("shell", command="deploy x", approval_id=held.approval_id).allowed
    assert not guard.check("shell", command="deploy x", approval_id=held.approval_id).allowed


def test_a_refused_approval(server, guard):
    held = guard.check("shell", command="deploy x")
    assert not guard.approve(held.approval_id), "the hook key may not approve"
    assert server.admin.deny(held.approval_id)
    assert not server.admin.approve(held.approval_id)
    assert guard.wait_for_approval(held.approval_id).denied


@pytest.mark.parametrize("timeout", [0, 0.1])
def test_waiting_times_out(guard, timeout):
    held = guard.check("shell", command="deploy x")
    assert guard.wait_for_approval(held.approval_id, timeout) == CheckResult(
        "DENY", "Approval timed out"
    )


def test_an_unknown_approval(server, guard):
    assert guard.wait_for_approval("no/such?id").reason == "Approval not found"
    assert not server.admin.approve("no/such?id")


def test_a_wrong_key(server, guard):
    held = guard.check("shell", command="deploy x")
    stranger = Guard(server.url, api_key="wrong")
    assert "HTTP 401" in stranger.check("shell", command="ls").reason
    with pytest.raises(VanzikAuthError) as caught:
        stranger.wait_for_approval(held.approval_id)
    assert caught.value.status == 401


def test_settings_come_from_the_environment(server, monkeypatch):
    assert Guard().base_url == "http://localhost:8080"
    monkeypatch.setenv("VANZIK_URL", server.url + "/")
    monkeypatch.setenv("VANZIK_API_KEY", server.admin_key + "\r\n")
    guard = Guard(timeout=PATIENCE)
    assert guard.approve(guard.check("shell", command="deploy x").approval_id)
    monkeypatch.setenv("VANZIK_TENANT_ID", "nobody")
    assert "HTTP 404" in Guard().check("shell", command="ls").reason
    assert Guard(tenant_id="local").check("shell", command="ls").allowed


@pytest.mark.parametrize("kind", [Guard, AsyncGuard])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fail_mode": "alow"}, "fail_mode"),
        ({"fail_mode": "ALLOW"}, "fail_mode"),
        ({"fail_mode": None}, "fail_mode"),
        ({"timeout": 0}, "timeout"),
        ({"base_url": "localhost:1"}, "http://"),
        ({"base_url": "http://localhost:port"}, "Port"),
        ({"api_key": "a\nb"}, "api_key"),
    ],
)
def test_bad_settings_raise_at_once(kind, options, message):
    with pytest.raises(ValueError, match=message):
        kind(**options)


def test_a_bad_request_does_not_fail_open(server):
    guard = Guard(server.url, fail_mode="allow")
    with pytest.raises(TypeError, match="command must be a string"):
        guard.check("shell", command=["forbidden", "x"])
    with pytest.raises(ValueError, match="float"):
        guard.check("cost", est_cost=float("nan"))


def _gets_its_own_verdicts(guard, allowed):
    command = "ls" if allowed else "forbidden x"
    rules = {guard.check("shell", command=command).matched_rule[:4] for _ in range(25)}
    return rules == {"allo" if allowed else "deny"}


def test_threads_share_a_guard(guard):
    with ThreadPoolExecutor(20) as pool:
        assert all(pool.map(lambda n: _gets_its_own_verdicts(guard, n % 2), range(20)))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_has_its_own_connection(guard):
    assert guard.check("shell", command="ls").allowed
    if (child := os.fork()) == 0:
        try:
            os._exit(not _gets_its_own_verdicts(guard, allowed=False))
        finally:
            os._exit(1)
    assert _gets_its_own_verdicts(guard, allowed=True)
    assert os.waitpid(child, 0)[1] == 0


def test_a_used_guard_can_be_copied(guard):
    assert guard.check("shell", command="ls").allowed
    for duplicate in (copy.deepcopy(guard), pickle.loads(pickle.dumps(guard))):
        assert duplicate.check("shell", command="ls").allowed


def test_async_waits_do_not_starve_checks(server, agent_id):
    async def scenario():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        async with AsyncGuard(server.url, agent_id, PATIENCE, server.admin_key) as guard:
            ids = [(await guard.check("shell", command=f"deploy {n}")).approval_id for n in "ab"]
            waits = [asyncio.create_task(guard.wait_for_approval(one)) for one in ids]
            await asyncio.sleep(0)
            assert (await guard.check("shell", command="ls")).allowed
            assert await guard.approve(ids[0])
            assert await guard.deny(ids[1])
            return [answer.decision for answer in await asyncio.gather(*waits)]

    assert asyncio.run(asyncio.wait_for(scenario(), PATIENCE)) == ["ALLOW", "DENY"]
