"""Builds the environment that the scripts run in, with the standard library alone. See environment.sh."""

import fcntl
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import venv
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The person's pip settings still choose the index and the proxy, but not where packages go.
PIP_SETTINGS = {"PIP_USER": "0", "PIP_TARGET": "", "PIP_PREFIX": "", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}


@dataclass
class Environment:
    folder: Path
    fingerprint: str
    lock: int

    @property
    def python(self) -> Path:
        return self.folder / "bin" / "python"

    @property
    def intact(self) -> Path:
        """Names the checkout, but only between installs, so a moved or half-written environment is built afresh."""
        return self.folder / "intact-at"

    def prepare(self, purpose: str) -> None:
        if not (self.python.exists() and _says(self.intact, str(ROOT))):
            self._create()
        project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        extras = project["optional-dependencies"]
        stages = {"run": ("Confidence Engine", ["--editable", "."])}
        if purpose == "test":
            stages["test"] = ("the test tools", [*extras["dev"], *extras["postgres"]])
        for stage, (name, requirements) in stages.items():
            ready = self.folder / f"ready-to-{stage}"
            if not _says(ready, self.fingerprint):
                _tell(f"Installing {name} into {self.folder}. This happens once, and can take a few minutes.")
                ready.unlink(missing_ok=True)
                self._install(requirements)
                ready.write_text(self.fingerprint, encoding="utf-8")

    def _create(self) -> None:
        for ready in self.folder.glob("ready-to-*"):
            ready.unlink()
        _tell(f"Setting up with Python {sys.version.split()[0]}.")
        venv.create(self.folder, clear=True, symlinks=True)
        # Debian ships ensurepip apart from Python, and often pip too.
        if not (
            self._succeeds(self.python, "-Im", "ensurepip", "--default-pip")
            or (importlib.util.find_spec("pip") and self._pip_from_the_system())
            or (shutil.which("apt-get") and self._pip_from_debian())
        ):
            raise SystemExit("This Python has no pip. Add it ('sudo apt install python3-venv'), then run this again.")

    def _pip_from_the_system(self) -> bool:
        return self._succeeds(sys.executable, "-Im", "pip", "--python", self.python, "install", "pip")

    def _pip_from_debian(self) -> bool:
        """Downloading a package, unlike installing it, needs no root."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            self._run("apt-get", "download", "python3-pip-whl", cwd=folder)
            for package in folder.glob("*.deb"):
                self._run("dpkg-deb", "--extract", package, folder)
            wheel = next(folder.rglob("pip-*.whl"), None)
            return wheel is not None and self._succeeds(self.python, "-I", wheel / "pip", "install", wheel)

    def _install(self, requirements: list[str]) -> None:
        # Python compiles just the modules in use when it first imports them, unless it has been told not to.
        bytecode = "--compile" if os.environ.get("PYTHONDONTWRITEBYTECODE") else "--no-compile"
        options = ["--quiet", "--prefer-binary", bytecode, "--constraint", "constraints.txt"]
        before = self._packages()
        self.intact.unlink(missing_ok=True)
        pip = self._run(self.python, "-Im", "pip", "install", *options, *requirements)
        # Being offline must not cost someone the environment that they already have.
        if pip.returncode == 0 or self._packages() == before:
            self.intact.write_text(str(ROOT), encoding="utf-8")
        if pip.returncode != 0:
            _tell("\n".join(pip.stdout.splitlines()[-30:]))
            raise SystemExit("The install failed, for the reason above. Check the network, then run this again.")

    def _packages(self) -> set[Path]:
        return set(self.folder.glob("lib/*/site-packages/*")) - set(self.folder.glob("lib/*/*/__pycache__"))

    def _succeeds(self, *command: str | Path) -> bool:
        return self._run(*command).returncode == 0

    def _run(self, *command: str | Path, cwd: Path = ROOT) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=cwd,
            env=os.environ | PIP_SETTINGS,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            # The child shares the lock, so one that outlives this process still keeps other installs out.
            pass_fds=[self.lock],
        )


def _says(path: Path, text: str) -> bool:
    return path.exists() and path.read_text(encoding="utf-8") == text


def _tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def main(folder: Path, purpose: str, fingerprint: str) -> None:
    folder.parent.mkdir(exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            _tell("Waiting for another set-up to finish.")
            fcntl.flock(lock, fcntl.LOCK_EX)
        Environment(folder, fingerprint, lock.fileno()).prepare(purpose)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), sys.argv[2], sys.argv[3])
    except KeyboardInterrupt:
        _tell("Stopped. Run the same command to start the set-up again.")
        sys.exit(130)
    except OSError as error:
        sys.exit(f"The set-up could not use {error.filename or ROOT}: {error.strerror}.")
