import re
import subprocess
import sys

import pytest

from harness import SDK


def python(code, cwd=None):
    # -S hides every installed package, so no framework can be found.
    command = [sys.executable, "-S", "-c", code]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def test_import_loads_only_the_standard_library():
    done = python(
        "import sys, vanzik\n"
        "print(*sorted({m.partition('.')[0] for m in sys.modules} - sys.stdlib_module_names))\n"
        "print([m for m in sys.modules if m.startswith(('vanzik.adapters', 'asyncio'))])"
    )
    assert done.stdout.splitlines() == ["__main__ vanzik", "[]"]


@pytest.mark.parametrize(
    ("module", "extra"),
    [
        ("langchain", "langchain"),
        ("crewai", "crewai"),
        ("browseruse", "browser-use"),
        ("mcp", "mcp"),
        ("openai_agents", "openai-agents"),
    ],
)
def test_a_missing_framework_names_its_extra(module, extra):
    error = python(f"import vanzik.adapters.{module}").stderr.splitlines()[-1]
    assert error.startswith("ImportError: ")
    assert error.endswith(f'pip install "./sdk/python[{extra}]"')
    assert f"\n{extra} = [" in (SDK / "pyproject.toml").read_text()


def test_a_browser_use_that_is_too_new_is_refused(tmp_path):
    (tmp_path / "browser_use.py").touch()
    (tmp_path / "browser_use-1.0.12.dist-info").mkdir()
    (tmp_path / "browser_use-1.0.12.dist-info" / "METADATA").write_text("Version: 1.0.12\n")
    code = "from vanzik.adapters.browseruse import GuardedBrowser; GuardedBrowser().guard_tools()"
    error = python(code, cwd=tmp_path).stderr.splitlines()[-1]
    assert error.startswith("ImportError: this adapter cannot gate browser-use 1.0.12")
    assert error.endswith('pip install "browser-use<1"')


def test_quick_start(run_example):
    allowed, denied, held = run_example("quickstart.py").splitlines()
    assert allowed == "would run: ls -l"
    assert denied.startswith("Vanzik denied run: ")
    assert held.startswith("waiting for a person at http")


def test_the_docs_show_the_quick_start():
    manual = (SDK.parent.parent / "docs" / "python-sdk.md").read_text()
    shown = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    assert (SDK / "examples" / "quickstart.py").read_text().endswith(shown)
