"""Turns a tool call into the checks that it needs. Every adapter and the decorator use this."""

from __future__ import annotations

import dataclasses
import inspect
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

SHELL = "shell"
FILESYSTEM = "filesystem"
NETWORK = "network"
BROWSER = "browser"
UNMAPPED = "unmapped"


class Check(NamedTuple):
    """One question for the server."""

    scope: str
    action: str = ""
    command: str = ""
    path: str = ""
    domain: str = ""
    url: str = ""
    cwd: str = ""
    session_id: str = ""
    est_cost: float = 0.0
    meta: tuple[tuple[str, str], ...] = ()


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# The first match wins, so "run a shell command on a file" is a shell tool.
_SCOPE_WORDS = {
    SHELL: _set("shell bash zsh powershell terminal command commands cmd exec subprocess repl"),
    BROWSER: _set("browser browse navigate"),
    NETWORK: _set("http https api apis url urls"),
    FILESYSTEM: _set("file files filesystem path paths directory directories folder folders"),
}
_ACTION_WORDS = {
    "read": _set("read reader view list ls cat get load show search find grep glob copy upload"),
    "write": _set(
        "write writer save create edit append update replace insert patch put mkdir "
        "copy move rename download"
    ),
    "delete": _set("delete remove rm unlink erase move rename"),
}

# What an argument holds, by the last word of its name: `file_path` and `filePath` are paths.
_KINDS = {
    "command": _set("command commands cmd cmds"),
    "path": _set("path paths filepath file files filename filenames dir directory folder"),
    "url": _set("url urls uri uris"),
    "domain": _set("domain domains host hostname"),
    "content": _set("content contents text body data"),
    "option": _set("encoding errors newline mode"),
}
CWD_NAMES = ("cwd", "workdir", "working_dir", "working_directory")
_VERB_NAMES = ("action", "operation", "op", "mode", "command")
_PATH_NAMES_OF_FILE_TOOLS = _set("source src destination dest dst target")
_ENDS_OF_A_MOVE = ("from", "from_", "to")
# Clients accept spaces after the host, and a file's URL with no host at all.
_URL = re.compile(r"(?:https?|wss?|ftp)://(?=\S)[^\s/?#]*(?:[/?#].*)?|file:/.*", re.IGNORECASE)


def words(text: str) -> list[str]:
    """Split prose, snake_case or camelCase into lower-case words."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)]


def infer_scope(name: str, description: str) -> str:
    """Return the scope that a tool's name, or else its description, speaks of."""
    for text in (name, description):
        found = {*words(text), *re.findall(r"[a-z]+", text.lower())}
        for scope, telltales in _SCOPE_WORDS.items():
            if found & telltales:
                return scope
    return UNMAPPED


def command_text(value: object) -> str:
    """Return a command, given as text or as an argument vector, as shell text."""
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, list | tuple):
        return shlex.join(os.fsdecode(w) if isinstance(w, bytes) else str(w) for w in value)
    raise TypeError(f"a command must be a string or a list of words, not {type(value).__name__}")


def call_arguments(
    signature: inspect.Signature, args: tuple[Any, ...], kwargs: Mapping[str, Any]
) -> dict[str, Any]:
    """Return a Python call's arguments by name, with defaults and without ``self``."""
    bound = signature.bind(*args, **kwargs)
    bound.apply_defaults()
    arguments: dict[str, Any] = {}
    for position, (name, value) in enumerate(bound.arguments.items()):
        kind = signature.parameters[name].kind
        if kind is inspect.Parameter.VAR_KEYWORD:
            arguments |= {key: item for key, item in value.items() if key not in arguments}
        elif kind is inspect.Parameter.VAR_POSITIONAL and not value:
            continue
        elif position or name not in ("self", "cls"):
            arguments[name] = value
    return arguments


def file_actions(*hints: str) -> list[str]:
    """Return what the verbs in ``hints`` do to a file.

    With no known verb that is the empty action, which the server judges as read and write.
    """
    found = {word for hint in hints for word in words(hint)}
    return [action for action, verbs in _ACTION_WORDS.items() if found & verbs] or [""]


def url_checks(scope: str, url: str, action: str = "") -> list[Check]:
    """Return the checks for opening ``url``. A ``file:`` URL is also a read of that file."""
    url = re.sub(r"(?i)^(?:view-source:\s*)+", "", url.strip())  # It loads the URL that follows.
    checks = [Check(scope, action, url=url)]
    if url.lower().startswith("file:"):
        from urllib.request import url2pathname

        checks.append(Check(FILESYSTEM, "read", path=url2pathname(urlsplit(url).path)))
    return checks


def target_checks(name: str, scope: str, arguments: Mapping[str, object]) -> list[Check]:
    """Return a check for each command, path, URL and domain in a call's arguments."""
    arguments = dict(arguments)
    verbs = _pop_verbs(arguments) if scope == FILESYSTEM else []
    cwd = _pop_cwd(arguments)
    if scope == SHELL:
        _join_argv(arguments)

    moves = scope == FILESYSTEM and not {"copy", "move", "rename"}.isdisjoint(words(name) + verbs)
    found: dict[str, list[str]] = {kind: [] for kind in (*_KINDS, "other")}
    for key, text in _strings("", arguments):
        for kind in _kinds(scope, "path" if moves and key in _ENDS_OF_A_MOVE else key, text):
            found[kind].append(text)

    # A tool's own kind of target may hide behind any name, such as `input` or `query`.
    if scope == SHELL and not found["command"]:
        found["command"] = found["other"] + found["content"] + found["option"]
    elif scope == FILESYSTEM and not found["path"]:
        found["path"] = found["other"]

    web = BROWSER if scope == BROWSER else NETWORK
    checks = [Check(SHELL, command=command, cwd=cwd) for command in found["command"]]
    for action in file_actions(name, *verbs) if found["path"] else ():
        checks += [Check(FILESYSTEM, action, path=path, cwd=cwd) for path in found["path"]]
    for url in found["url"]:
        checks += url_checks(web, url)
    checks += [Check(web, domain=domain) for domain in found["domain"]]
    return list(dict.fromkeys(checks))


def tool_checks(name: str, scope: str, arguments: Mapping[str, object]) -> list[Check]:
    """Return the checks of one tool call: never none, since it falls back on the tool's name."""
    checks = target_checks(name, scope, arguments)
    if not checks or scope not in (*_SCOPE_WORDS, UNMAPPED):
        checks.insert(0, Check(scope, command=name))
    return checks


def _kinds(scope: str, key: str, text: str) -> list[str]:
    """Return what the argument ``key`` holds, by its name and the look of its ``text``."""
    parts = words(key) or [""]
    last = "filename" if parts[-2:] in (["file", "name"], ["file", "names"]) else parts[-1]
    kind = next((kind for kind, names in _KINDS.items() if last in names), "other")
    if key == "session_id":
        kind = "option"
    if scope == FILESYSTEM and last in _PATH_NAMES_OF_FILE_TOOLS:
        kind = "path"
    if kind not in ("other", "path") or not _URL.fullmatch(text.strip()):
        return [kind]
    # Looking like a URL must not excuse a command, or a path that climbs out of `https:/`.
    return ["url", kind] if scope == SHELL or ".." in text else ["url"]


def _strings(key: str, value: object) -> Iterator[tuple[str, str]]:
    """Yield every piece of text in ``value``, with the name of the field that holds it."""
    if isinstance(value, str | bytes | os.PathLike):
        if text := os.fsdecode(value):
            yield key, text
    elif isinstance(value, Mapping):
        for field, item in value.items():
            yield from _strings(str(field), item)
    elif isinstance(value, list | tuple | set | frozenset):
        if value and words(key)[-1:] in (["command"], ["cmd"]):
            yield key, command_text(list(value))
        else:
            for item in value:
                yield from _strings(key, item)
    elif dataclasses.is_dataclass(value):
        yield from _strings(
            key, {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}
        )
    elif hasattr(type(value), "model_fields") or hasattr(type(value), "__fields__"):
        yield from _strings(key, vars(value))
    elif hasattr(value, "scheme"):  # the URL types of pydantic, httpx and yarl
        yield key, str(value)


def _pop_verbs(arguments: dict[str, object]) -> list[str]:
    """Take out the arguments that name a file operation, as in ``operation="delete"``."""
    known = frozenset().union(*_ACTION_WORDS.values())
    return [
        str(arguments.pop(name))
        for name in _VERB_NAMES
        if isinstance(verb := arguments.get(name), str)
        and verb.isidentifier()
        and known.intersection(words(verb))
    ]


def _pop_cwd(arguments: dict[str, object]) -> str:
    for name in CWD_NAMES:
        if isinstance(folder := arguments.get(name), str | os.PathLike) and folder:
            del arguments[name]
            return os.path.abspath(folder)  # noqa: PTH100 - pathlib would keep the `..` parts
    return ""


def _join_argv(arguments: dict[str, object]) -> None:
    """Make one command of ``command="rm", args=["-rf", "x"]``, or of a lone ``argv``."""
    program = next((key for key in ("command", "cmd", "program") if arguments.get(key)), None)
    for name in ("args", "argv", "arguments"):
        if isinstance(rest := arguments.get(name), str | list | tuple) and rest:
            parts = [arguments.pop(program), rest] if program else [rest]
            del arguments[name]
            arguments["command"] = " ".join(map(command_text, parts))
            return
