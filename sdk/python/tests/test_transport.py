"""The client against servers that misbehave, all on loopback."""

import json
import random
import socket
import ssl
import struct
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from harness import PATIENCE, eventually, go
from vanzik import Guard, VanzikApprovalRequired, VanzikAuthError, guarded
from vanzik._http import MAX_REPLY_BYTES
from vanzik._transport import is_loopback

ALLOW = b'{"decision": "ALLOW"}'


def reply(body=ALLOW, status=200, content_type="application/json", extra=""):
    head = f"HTTP/1.1 {status} X\r\nContent-Type: {content_type}\r\n{extra}"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.client_address[1], self.requestline, self.headers, body))
        script = self.server.script
        step = script.pop(0) if len(script) > 1 else script[0]
        with suppress(OSError):
            step(self) if callable(step) else self.wfile.write(step)

    do_GET = do_POST = do_CONNECT = answer

    def log_message(self, *args):
        pass


@pytest.fixture
def serve():
    """Start a server that gives the steps' replies in turn, and then repeats the last."""
    servers = []

    def start(*script, tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.script, server.seen = list(script), []
        server.handle_error = lambda *args: None
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """A self-signed certificate for 127.0.0.1, from the generator that ships with Go."""
    folder = tmp_path_factory.mktemp("tls")
    generator = Path(go("env", "GOROOT").strip(), "src/crypto/tls/generate_cert.go")
    go("run", generator, "--host=127.0.0.1", "--ca", "--ecdsa-curve=P256", cwd=folder)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    return folder / "cert.pem", context


def then_close(data):
    def step(handler):
        handler.wfile.write(data)
        handler.close_connection = True

    return step


def reset(handler):
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    handler.connection.close()
    handler.close_connection = True


def stay_silent(handler):
    handler.rfile.read(1)


def trickle(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
    while True:
        handler.wfile.write(b"x")
        time.sleep(0.02)


def assert_no_verdict(url, cause, timeout=PATIENCE):
    for mode in ("deny", "allow"):
        result = Guard(url, timeout=timeout, fail_mode=mode).check("shell", command="ls")
        assert result.decision == mode.upper()
        assert result.reason.startswith(f"Vanzik unreachable ({mode}): ")
        assert cause in result.reason


BAD_REPLIES = {
    "reset": (reset, "ConnectionReset"),
    "closed": (then_close(b""), "closed"),
    "not HTTP": (then_close(b"SSH-2.0-OpenSSH\r\n\r\n"), "SSH-2.0"),
    "cut short": (then_close(reply(ALLOW + b"  ")[:-1]), "cut short"),
    "too big": (reply(ALLOW + b" " * MAX_REPLY_BYTES), "over 4 MiB"),
    "HTML": (reply(b"<html>"), "not JSON"),
    "empty": (reply(b""), "not JSON"),
    "not UTF-8": (reply(b'{"decision": "\xff"}'), "not JSON"),
    "deep": (reply(b"[" * 100_000), "not JSON"),
    "array": (reply(b'["ALLOW"]'), "not a JSON object"),
    "no decision": (reply(b'{"reason": "x"}'), "no valid decision"),
    "unknown decision": (reply(b'{"decision": "allow"}'), "no valid decision"),
    "decision of another type": (reply(b'{"decision": ["ALLOW"]}'), "no valid decision"),
    "content type": (reply(content_type="text/html"), "text/html"),
    **{f"status {n}": (reply(status=n), f"HTTP {n}") for n in (400, 401, 403, 404, 429, 500, 503)},
}


@pytest.mark.parametrize("name", BAD_REPLIES)
def test_a_bad_reply_is_no_verdict(serve, name):
    step, cause = BAD_REPLIES[name]
    server = serve(step)
    assert_no_verdict(server.url, cause)
    assert len(server.seen) == 2, "one request for each fail mode, and no retry"


@pytest.mark.parametrize("step", [stay_silent, trickle])
def test_timeout(serve, step):
    assert_no_verdict(serve(step).url, "no reply within 0.2 s", timeout=0.2)


def test_connection_refused():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{bound.getsockname()[1]}"
        assert_no_verdict(url, "ConnectionRefused")
        assert not Guard(url).approve("id")
        assert not Guard(url).deny("id")
        assert Guard(url, fail_mode="allow").wait_for_approval("id", 0.05).denied


def test_dns_failure(monkeypatch):
    def unknown(*args, **kwargs):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    assert_no_verdict("http://vanzik.invalid", "not known")


def test_tls(serve, certificate, monkeypatch):
    path, context = certificate
    server = serve(reply(), tls=context)
    assert_no_verdict(server.url, "CERTIFICATE_VERIFY_FAILED")
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    guard = Guard(server.url)
    assert [guard.check("shell").allowed for _ in range(2)] == [True, True]


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_the_key_follows_no_redirect(serve, status):
    elsewhere = serve(reply())
    server = serve(reply(b"", status, extra=f"Location: {elsewhere.url}/v1/check\r\n"))
    guard = Guard(server.url, api_key="secret")
    assert f"HTTP {status}" in guard.check("shell").reason
    assert not guard.approve("id")
    assert guard.wait_for_approval("id", 0).denied
    assert server.seen[0][2]["Authorization"] == "Bearer secret"
    assert not elsewhere.seen


@pytest.mark.parametrize(
    "step",
    [
        reply(content_type="Application/JSON; charset=utf-8"),
        then_close(b"HTTP/1.0 200 OK\r\ncontent-type: application/json\r\n\r\n" + ALLOW),
        then_close(reply(extra="Connection: close\r\n")),
        b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\n"
        b'c\r\n{"decision":\r\n8\r\n"ALLOW"}\r\n0\r\n\r\n',
        then_close(reply()),  # as a server does whose idle timeout has passed
    ],
)
def test_replies_as_proxies_frame_them(serve, step):
    guard = Guard(serve(step).url)
    assert [guard.check("shell").decision for _ in range(3)] == ["ALLOW"] * 3


def test_a_reply_split_at_any_byte(serve):
    def split(at):
        def step(handler):
            handler.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            handler.wfile.write(reply()[:at])
            time.sleep(0.002)
            handler.wfile.write(reply()[at:])

        return step

    server = serve(*map(split, range(len(reply()))))
    guard = Guard(server.url, timeout=PATIENCE)
    assert {guard.check("shell").decision for _ in reply()} == {"ALLOW"}
    assert len({port for port, *_ in server.seen}) == 1


def test_damaged_replies_never_raise(serve):
    chance = random.Random(6)
    damaged = []
    for _ in range(150):
        data = bytearray(
            reply(b'{"decision": "DENY"}', extra="Transfer-Encoding: x\r\n" * chance.randrange(2))
        )
        at = chance.randrange(len(data))
        data[at : at + chance.randrange(4)] = chance.choice(
            [b"", b"\r\n", b"\xff", b"-1", b"chunked"]
        )
        damaged.append(then_close(bytes(data)))
    guard = Guard(serve(*damaged).url, timeout=PATIENCE)
    assert {guard.check("shell").decision for _ in damaged} == {"DENY"}


def test_the_connection_is_kept_alive(serve):
    server = serve(reply())
    guard = Guard(server.url + "/behind/proxy", tenant_id="a/b")
    assert all(guard.check("shell") for _ in range(5))
    assert len({port for port, *_ in server.seen}) == 1
    assert server.seen[0][1] == "POST /behind/proxy/v1/t/a%2Fb/check HTTP/1.1"
    assert json.loads(server.seen[0][3]) == {"schema_version": "v1", "scope": "shell"}


def test_a_late_reply_answers_no_other_check(serve):
    gave_up = threading.Event()

    def late(handler):
        gave_up.wait(PATIENCE)
        handler.wfile.write(reply())

    server = serve(late, reply(b'{"decision": "DENY", "reason": "its own"}'))
    guard = Guard(server.url, timeout=2)  # long enough for a busy machine to send the request
    assert guard.check("shell").denied
    eventually(lambda: len(server.script) == 1)
    gave_up.set()
    guard.timeout = PATIENCE
    assert guard.check("shell").reason == "its own"


def test_waiting_outlasts_an_outage(serve):
    resolved = b'{"status": "resolved", "decision": "ALLOW", "note": "go on"}'
    server = serve(reset, reply(status=503), reply(b'{"status": "pending"}'), reply(resolved))
    answer = Guard(server.url).wait_for_approval("id", PATIENCE, poll_interval=0.01)
    assert (answer.decision, answer.reason) == ("ALLOW", "Approval approved: go on")
    assert server.seen[0][1] == "GET /v1/status/id?wait=20.000 HTTP/1.1"


def test_a_held_call_stays_held_through_an_outage_and_is_asked_anew_once_expired(serve):
    first, second = (
        reply(b'{"decision": "REQUIRE_APPROVAL", "approval_id": "%d"}' % n) for n in (1, 2)
    )
    expired = reply(b'{"decision": "DENY", "matched_rule": "deny:approval:expired"}')
    server = serve(first, reply(status=503), expired, second)
    run = guarded("shell", Guard(server.url, fail_mode="allow"))(lambda line: None)
    for approval_id in "112":
        with pytest.raises(VanzikApprovalRequired) as caught:
            run("ls")
        assert caught.value.approval_id == approval_id


@pytest.mark.parametrize("status", [401, 403])
def test_waiting_with_a_rejected_key(serve, status):
    with pytest.raises(VanzikAuthError) as caught:
        Guard(serve(reply(status=status)).url).wait_for_approval("id")
    assert caught.value.status == status


def test_only_remote_servers_go_through_a_proxy(serve, monkeypatch):
    proxy, server = serve(reply(), reply(status=502)), serve(reply())
    for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, proxy.url.replace("//", "//me:pw@"))
    for host in ("127.0.0.1", "localhost"):
        assert Guard(f"http://{host}:{server.server_port}").check("shell").allowed
    assert not proxy.seen

    assert Guard("http://vanzik.invalid").check("shell", command="ls").allowed
    assert "502" in Guard("https://vanzik.invalid", api_key="secret").check("shell").reason
    plain, tunnel = proxy.seen
    assert plain[1] == "POST http://vanzik.invalid/v1/check HTTP/1.1"
    assert json.loads(plain[3])["meta"] == {"home": str(Path.home()), "cwd": str(Path.cwd())}
    assert plain[2]["Host"] == "vanzik.invalid"
    assert tunnel[1].startswith("CONNECT vanzik.invalid:443 ")
    assert plain[2]["Proxy-Authorization"] == tunnel[2]["Proxy-Authorization"] == "Basic bWU6cHc="
    assert "Authorization" not in tunnel[2]


def test_names_of_loopback():
    local = ["localhost", "localhost.", "a.localhost", "127.9.9.9", "127.1", "::1", "0.0.0.0"]
    remote = ["localhost.example", "notlocalhost", "127.0.0.1.example", "192.0.2.1", "2001:db8::1"]
    assert [host for host in local + remote if is_loopback(host)] == local
    assert is_loopback("::ffff:127.0.0.1")
