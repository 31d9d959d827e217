"""scripts/run, with the real venv and pip, on a project so small that it needs no network."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
[project]
name = "tiny"
version = "1"
optional-dependencies = {dev = [], postgres = []}
"""
BACKEND = r"""
import os, pathlib, signal, zipfile

def build_editable(folder, config_settings=None, metadata_directory=None):
    if pathlib.Path("fail").exists():
        raise OSError("the index is out of reach")
    if pathlib.Path("die").exists():
        os.killpg(0, signal.SIGKILL)
    with zipfile.ZipFile(f"{folder}/tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "import sys\ndef main(): print(open(sys.argv[1]).read())")
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("tiny-1.dist-info/entry_points.txt", "[console_scripts]\nconfidence = tiny:main\n")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    return "tiny-1-py3-none-any.whl"
"""


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    root = tmp_path / "a checkout"
    shutil.copytree(Path(__file__).parents[1] / "scripts", root / "scripts")
    for name, text in {"pyproject.toml": PROJECT, "backend.py": BACKEND, "constraints.txt": ""}.items():
        (root / name).write_text(text)
    (tmp_path / "my note").write_text("hello")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHON", sys.executable)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    return root


def start(checkout, **variables):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [checkout / "scripts" / "run", "my note"]
    return subprocess.Popen(command, env=os.environ | variables, start_new_session=True, **pipes)


def finish(process):
    out, err = process.communicate()
    return process.returncode, out, err


def test_it_sets_up_once_and_survives_a_failure_and_a_kill(checkout):
    both = [start(checkout, PIP_USER="1"), start(checkout, PIP_USER="1")]
    results = [finish(process) for process in both]
    assert [result[:2] for result in results] == [(0, "hello\n")] * 2
    assert sum("Installing" in err for _, _, err in results) == 1
    assert finish(start(checkout, PYTHON="false")) == (0, "hello\n", "")

    (checkout / "constraints.txt").write_text("# new pins")
    (checkout / "fail").touch()
    status, out, err = finish(start(checkout))
    assert (status, out) == (1, "") and "the index is out of reach" in err

    (checkout / "fail").rename(checkout / "die")
    status, _, err = finish(start(checkout))
    assert status == -signal.SIGKILL and "Setting up" not in err, "a clean failure keeps the environment"

    (checkout / "die").unlink()
    status, out, err = finish(start(checkout))
    assert (status, out) == (0, "hello\n") and "Setting up" in err, "a kill has it built afresh"


def test_an_unsuitable_default_python_is_passed_over(checkout, tmp_path):
    programs = tmp_path / "bin"
    programs.mkdir()
    claim = "import sys; sys.version_info = (3, 14, 0); exec(sys.argv[2])"
    (programs / "python3").write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "{claim}" "$@"\n')
    (programs / "python3.13").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    for program in programs.iterdir():
        program.chmod(0o755)
    (checkout / "scripts" / "install.py").write_text("raise SystemExit('reached the installer')")
    path = f"{programs}:{os.environ['PATH']}"
    assert finish(start(checkout, PYTHON="", PATH=path)) == (1, "", "reached the installer\n")
    status, _, err = finish(start(checkout, PYTHON="python3", PATH=path))
    assert status == 2 and "not Python 3.11, 3.12 or 3.13" in err
