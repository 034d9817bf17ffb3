import asyncio
import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import PATIENCE, eventually
from vanzik import (
    AsyncGuard,
    Guard,
    VanzikApprovalRequired,
    VanzikApprovalTimeout,
    VanzikAuthError,
    VanzikDenied,
    VanzikError,
    guarded,
)


@pytest.fixture(params=["function", "coroutine", "method", "async method", "async generator"])
def make(request, guard):
    """Make a guarded shell tool of each kind, as a plain callable and the list of its runs."""

    def make(**options):
        ran = []
        gate = guarded("shell", guard, **options)

        @gate
        def function(line):
            ran.append(line)

        @gate
        async def coroutine(line):
            ran.append(line)

        @gate
        async def generator(line):
            yield line

        async def drain(line):
            ran.extend([item async for item in generator(line)])

        class Tools:
            @gate
            def method(self, line):
                ran.append(line)

            @gate
            async def async_method(self, line):
                ran.append(line)

        return {
            "function": function,
            "coroutine": lambda line: asyncio.run(coroutine(line=line)),
            "method": Tools().method,
            "async method": lambda line: asyncio.run(Tools().async_method(line)),
            "async generator": lambda line: asyncio.run(drain(line)),
        }[request.param], ran

    return make


def test_allowed_and_denied(make):
    run, ran = make()
    run("ls -l")
    with pytest.raises(VanzikDenied, match="Never this one") as caught:
        run("forbidden x")
    assert ran == ["ls -l"]
    assert isinstance(caught.value, PermissionError)
    assert caught.value.result.denied


def test_a_command_after_a_label_is_checked(guard):
    run = guarded("shell", guard)(lambda label, command: None)
    run("ls", "ls -l")
    with pytest.raises(VanzikDenied):
        run("ls", "forbidden x")


@pytest.mark.parametrize("name", ["cwd", "workdir", "working_dir", "working_directory"])
def test_a_command_is_checked_in_its_folder(server, guard, agent_id, tmp_path, name):
    guarded("shell", guard)(lambda command, **options: None)("ls", **{name: tmp_path})
    assert server.audit(agent_id)[-1]["request"]["meta"]["cwd"] == str(tmp_path)


def test_a_repeated_call_spends_its_approval_once(server, agent_id, make):
    run, ran = make()
    for _ in range(2):
        with pytest.raises(VanzikApprovalRequired) as caught:
            run("deploy x")
    assert server.held(agent_id) == [caught.value.approval_id]
    assert caught.value.approval_url in str(caught.value)
    assert server.admin.approve(caught.value.approval_id)
    with pytest.raises(VanzikApprovalRequired):
        run("deploy y")
    run("deploy x")
    with pytest.raises(VanzikApprovalRequired):
        run("deploy x")
    assert ran == ["deploy x"]


def test_waits_and_replays(server, agent_id, make):
    run, ran = make(wait_for_approval=True)
    with server.person(agent_id, before=lambda: ran.append("approved")):
        run("deploy x")
    assert ran == ["approved", "deploy x"]
    assert server.audit(agent_id)[-1]["request"]["approval_id"] == server.held(agent_id)[0]


def test_waits_and_is_refused(server, agent_id, make):
    run, ran = make(wait_for_approval=True)
    with server.person(agent_id, approves=False), pytest.raises(VanzikDenied):
        run("deploy x")
    assert not ran


def test_a_timeout_withdraws_the_approval(server, make):
    run, ran = make(wait_for_approval=True, approval_timeout=0.05)
    with pytest.raises(VanzikApprovalTimeout) as caught:
        run("deploy x")
    assert not ran
    assert not server.admin.approve(caught.value.approval_id)
    assert pickle.loads(pickle.dumps(caught.value)).approval_id == caught.value.approval_id


def test_a_repeated_call_learns_of_a_refusal(server, guard, agent_id):
    run = guarded("shell", guard)(lambda line: None)
    with pytest.raises(VanzikApprovalRequired) as caught:
        run("deploy x")
    assert server.admin.deny(caught.value.approval_id)
    with pytest.raises(VanzikDenied, match="denied"):
        run("deploy x")


def test_waiting_needs_a_key(server):
    run = guarded("shell", Guard(server.url), wait_for_approval=True)(lambda line: None)
    with pytest.raises(VanzikAuthError, match=r"hook\.key"):
        run("deploy x")


def test_threads_cannot_share_an_approval(server, guard):
    run = guarded("shell", guard)(lambda line: "ran")

    def attempt(_):
        try:
            return run("deploy x")
        except VanzikApprovalRequired as error:
            return error.approval_id

    assert server.admin.approve(attempt(0))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(attempt, range(8))).count("ran") == 1


def test_a_cancelled_call_never_runs(server, agent_id):
    ran = []

    @guarded("shell", AsyncGuard(server.url, agent_id, PATIENCE, server.hook_key), True)
    async def run(line):
        ran.append(line)

    async def scenario():
        task = asyncio.create_task(run("deploy x"))
        (held,) = await asyncio.to_thread(eventually, lambda: server.held(agent_id))
        task.cancel()
        await asyncio.wait([task])
        server.admin.approve(held)
        return task.cancelled()

    assert asyncio.run(scenario())
    assert not ran


def test_a_call_with_several_checks(server, guard, agent_id):
    @guarded("filesystem", guard)
    def save(paths):
        return "ran"

    with pytest.raises(VanzikDenied):
        save(["/held/a", "/elsewhere"])
    assert not server.admin.approve(server.held(agent_id)[0]), "it was withdrawn"

    for answered in (1, 2):
        with pytest.raises(VanzikApprovalRequired):
            save(["/held/b", "/held/c"])
        assert server.admin.approve(server.held(agent_id)[answered])
    assert save(["/held/b", "/held/c"]) == "ran"


def test_the_command_in_every_form(server, guard, agent_id):
    gate = guarded("shell", guard)

    class Tools:
        @gate
        @classmethod
        def on_class(cls, line="ls default"):
            pass

        @gate
        @staticmethod
        def static(*argv):
            pass

        @gate
        def split(self, program, *args):
            pass

    Tools.on_class()
    Tools.on_class(["ls", "a b", Path("c")])
    Tools().static("ls", "a;b")
    Tools.static("ls -l")
    Tools().split("ls", "-a")
    commands = [request["command"] for request in server.requests(agent_id)]
    assert commands == ["ls default", "ls 'a b' c", "ls 'a;b'", "ls -l", "ls -a"]
    with pytest.raises(TypeError, match="must be a string"):
        Tools.on_class(7)


def test_other_scopes(guard):
    @guarded("filesystem", guard)
    def read(name):
        return "read"

    @guarded("network", guard)
    def fetch(address):
        return "fetched"

    assert (read(Path("/public/a")), fetch("https://allowed.example/")) == ("read", "fetched")
    for call, argument in ((read, "/private/a"), (fetch, "https://other.example/")):
        with pytest.raises(VanzikError):
            call(argument)


def test_the_default_guard_reads_the_environment_on_first_use(server, monkeypatch):
    @guarded("shell")
    async def run(line: str) -> str:
        """Runs it."""
        return line

    monkeypatch.setenv("VANZIK_URL", server.url)
    assert asyncio.run(run("ls")) == "ls"
    assert inspect.iscoroutinefunction(run)
    assert (run.__doc__, str(inspect.signature(run))) == ("Runs it.", "(line: str) -> str")


def test_the_scope_is_required():
    with pytest.raises(TypeError, match="needs a scope"):
        guarded(lambda: None)


def test_command_among_variable_arguments(guard):
    @guarded("shell", guard)
    def forward(*args, **kwargs):
        return "ran"

    @guarded("shell", guard)
    def spawn(program, *argv):
        return "ran"

    assert forward("ls -l", 5) == forward(label="x", command="ls -l") == spawn("ls", "-l") == "ran"
    for call in (
        lambda: forward("ls -l; forbidden x", 5),
        lambda: forward(["forbidden", "x"], 5),
        lambda: forward("forbidden", "x"),
        lambda: forward(label="ls -l", command="forbidden x"),
        lambda: spawn("ls -l;", "forbidden", "x"),
    ):
        with pytest.raises(VanzikDenied, match="Never this one"):
            call()


def test_a_cost_is_checked_wherever_it_is_given(guard):
    @guarded("cost", guard, est_cost=0.1)
    def by_call(prompt, est_cost=None):
        return "ran"

    assert by_call("hello") == by_call("hello", est_cost=0.4) == "ran"
    fixed = guarded("cost", guard, est_cost=999)(lambda est_cost=0: "ran")
    for call in (lambda: by_call("hello", est_cost=999), lambda: by_call("hello", 999), fixed):
        with pytest.raises(VanzikDenied, match="max_per_action"):
            call()
    for bad in (-1, float("nan"), "a lot"):
        with pytest.raises(ValueError, match=r"dollars|float"):
            by_call("hello", bad)


def test_a_session_pays_once_for_each_call(guard):
    @guarded("cost", guard, est_cost=0.4, session_id="fixed-session")
    def fixed(url):
        pass

    @guarded("cost", guard, est_cost=0.4)
    def by_call(url, session_id="own-session"):
        pass

    for function in (fixed, by_call):
        function("https://allowed.example")
        function("https://allowed.example")
        with pytest.raises(VanzikDenied, match="max_per_session"):
            function("https://allowed.example")


def test_action_and_meta_reach_the_server(guard, server):
    def touch(path):
        return "ran"

    with pytest.raises(VanzikDenied):
        guarded("filesystem", guard)(touch)("/public/a")
    reader = guarded("filesystem", guard, action="read", meta={"ticket": 7})(touch)
    assert reader("/public/a") == "ran"
    assert server.audit(guard.agent_id)[-1]["request"]["meta"]["ticket"] == "7"
