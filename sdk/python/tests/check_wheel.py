"""Builds the wheel, installs it outside the checkout, and runs the quick start with it."""

import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

import harness

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, harness.SDK], check=True)
    (wheel,) = folder.glob("*.whl")
    venv.create(folder / "env", symlinks=True)
    python = folder / "env" / "bin" / "python"
    subprocess.run([*pip, "--python", python, "install", "--no-index", wheel], check=True)

    # An upgrade must not take a stranger's package of the same name, whatever its number.
    (folder / "index").mkdir()
    with zipfile.ZipFile(folder / "index" / "vanzik-2099.0-py3-none-any.whl", "w") as stranger:
        about = "vanzik-2099.0.dist-info/"
        stranger.writestr(
            about + "METADATA", "Metadata-Version: 2.1\nName: vanzik\nVersion: 2099.0"
        )
        stranger.writestr(about + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        stranger.writestr(about + "RECORD", "")
    upgrade = ["install", "--upgrade", "--no-index", "--find-links", folder / "index", "vanzik"]
    subprocess.run([*pip, "--python", python, *upgrade], check=True)
    assert list(folder.glob("env/lib/*/site-packages/vanzik/py.typed")), "py.typed is missing"

    script = shutil.copy(harness.SDK / "examples" / "quickstart.py", folder)
    with harness.Server(harness.build(folder), folder) as server:
        environment = {"HOME": name, "VANZIK_URL": server.url}
        output = subprocess.check_output([python, script], cwd=folder, env=environment, text=True)

print(output, end="")
starts = [line.split()[:2] for line in output.splitlines()]
assert starts == [["would", "run:"], ["Vanzik", "denied"], ["waiting", "for"]]
assert "unreachable" not in output
