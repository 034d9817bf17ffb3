from dataclasses import dataclass

import pytest

from vanzik._targets import infer_scope, tool_checks


@pytest.mark.parametrize(
    ("name", "description", "scope"),
    [
        ("http_get", "", "network"),
        ("weather", "Calls the weather API.", "network"),
        ("ReadFileTool", "Like the cat command", "filesystem"),
        ("stat", "Describes a path", "filesystem"),
        ("open_page", "Opens a URL in the browser", "browser"),
        ("run", "Runs a PowerShell line on a file", "shell"),
        ("Python_REPL", "", "shell"),
        ("profile", "Finds the capital, rapidly", "unmapped"),
    ],
)
def test_scope(name, description, scope):
    assert infer_scope(name, description) == scope


@dataclass
class Job:
    outputPath: str


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("shell", {"command": "ls", "why": "to see"}, ["shell ls"]),
        ("shell", {"commands": ["ls", "pwd"]}, ["shell ls", "shell pwd"]),
        ("shell", {"cmd": ["ls", "a b"]}, ["shell ls 'a b'"]),
        ("shell", {"command": "git", "args": ["push", "-f"]}, ["shell git push -f"]),
        ("shell", {"command": "ls", "cwd": "/a/../b"}, ["shell ls /b"]),
        ("shell", {"decoy": "ls", "text": "id"}, ["shell ls", "shell id"]),
        ("shell", {"line": "id", "path": "/a"}, ["shell id", "filesystem /a"]),
        ("shell", {"line": "http://a;id"}, ["shell http://a;id", "network http://a;id"]),
        ("read_file", {"input": "/a"}, ["filesystem read /a"]),
        ("write_file", {"name": "/a", "content": "secret"}, ["filesystem write /a"]),
        ("write_file", {"file_name": "/a", "text": "http://b"}, ["filesystem write /a"]),
        ("delete_files", {"paths": ["/a", "/b"]}, ["filesystem delete /a", "filesystem delete /b"]),
        ("file_editor", {"command": "view", "path": "/a"}, ["filesystem read /a"]),
        (
            "write_file",
            {"mode": "read", "path": "/a"},
            ["filesystem read /a", "filesystem write /a"],
        ),
        (
            "read_file",
            {"path": "http://a/../../b"},
            ["filesystem read http://a/../../b", "network http://a/../../b"],
        ),
        ("save", {"jobs": [Job("/a")]}, ["filesystem write /a"]),
        (
            "download",
            {"url": "http://a", "path": "/b"},
            ["filesystem write /b", "network http://a"],
        ),
        (
            "lookup",
            {"domain": "a.example", "url": "http://b"},
            ["network http://b", "network a.example"],
        ),
        ("fetch", {"page": " HTTP://a "}, ["network HTTP://a"]),
        ("fetch", {"url": "file:///a%20b"}, ["network file:///a%20b", "filesystem read /a b"]),
        ("fetch", {"link": "http://a/s?q=b c"}, ["network http://a/s?q=b c"]),
        ("fetch", {"link": "file:/a b"}, ["network file:/a b", "filesystem read /a b"]),
        ("ask", {"question": "http://a is down"}, ["unmapped ask"]),
        ("read_file", {"name": "a", "encoding": "utf-8", "session_id": "s"}, ["filesystem read a"]),
        (
            "rename_file",
            {"from_": "a", "to_path": "b"},
            [f"filesystem {action} {path}" for action in ("write", "delete") for path in "ab"],
        ),
        ("write_file", {"path": "a", "from": "old", "to": "new"}, ["filesystem write a"]),
        ("browser", {"url": "http://a"}, ["browser http://a"]),
        ("search_api", {"query": "private words", "url": None}, ["network search_api"]),
        ("add", {"a": 1, "b": 2}, ["unmapped add"]),
    ],
)
def test_checks(name, arguments, expected):
    checks = tool_checks(name, infer_scope(name, ""), arguments)
    assert [" ".join(filter(None, check)) for check in checks] == expected


def test_a_custom_scope_is_checked_beside_the_arguments():
    checks = tool_checks("refund", "payments", {"url": "http://a"})
    assert [(check.scope, check.command) for check in checks] == [
        ("payments", "refund"),
        ("network", ""),
    ]


def test_view_source_is_checked_as_the_url_that_it_loads():
    checks = tool_checks("browse", "browser", {"url": "view-source:file:///a/b"})
    assert [(check.scope, check.url or check.path) for check in checks] == [
        ("browser", "file:///a/b"),
        ("filesystem", "/a/b"),
    ]
