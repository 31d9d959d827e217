"""Installed away from the checkout, the product has all its files. Dependencies are borrowed, to keep this quick."""

import json
import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
SCRIPT = """\
scenario: Should we move the warehouse to Leeds?
turns:
  - ask: When does the lease end?
  - say: Our lease ends in June.
    expect: {question_status: answered}
"""


def a_wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def a_git_url(_):
    """This installs the latest commit, so it also catches a file that was never added."""
    if not (ROOT / ".git").exists():
        pytest.skip("this copy is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.fixture(scope="module", params=[a_wheel, a_git_url])
def programs(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    venv.create(folder, symlinks=True)
    # A folder named in a .pth file has its own .pth files ignored, so the checkout stays out of sight.
    (next(folder.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    offline = [
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--ignore-installed",
        "--no-compile",
        "--no-cache-dir",
    ]
    pip = [folder / "bin" / "python", "-Im", "pip", "install", *offline, request.param(folder)]
    subprocess.run(pip, cwd=folder, check=True)
    return folder / "bin"


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)


def test_it_runs_a_script_from_its_own_files(programs):
    where = [programs / "python", "-c", "import agent.resources, engine; print(agent.resources.ROOT, engine.__file__)"]
    assert subprocess.check_output(where, text=True).count(str(programs.parent)) == 2
    Path("lease.yaml").write_text(SCRIPT)
    lines = subprocess.check_output([programs / "confidence", "run", "lease.yaml", "--json", "--model", "none"])
    records = [json.loads(line) for line in lines.splitlines()]
    assert [record["turn"] for record in records] == [0, 1, 2]
    assert records[2]["findings"][0]["quote"] == "Our lease ends in June."


def test_it_serves_the_page_and_writes_only_to_its_data_folder(programs, home):
    command = [programs / "confidence", "serve", "--port", "0", "--no-browser", "--model", "none"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+/launch\S+", line)))
            with httpx.Client(base_url=link.partition("/launch")[0], trust_env=False, timeout=60) as browser:
                page = browser.get(link, follow_redirects=True).text
                assets = re.findall(r'"(/public/[^"]+)"', page)
                assert "<title>Confidence Engine</title>" in page and assets
                opening = browser.post(
                    "/api/cases/start",
                    json={"scenario": "Should I sell the van?"},
                    headers={"Authorization": f"Bearer {(home / 'token').read_text()}"},
                )
                assert opening.json()["turn"] == 0
                assert [path for path in [*assets, "/review/"] if browser.get(path).status_code != 200] == []
        finally:
            server.terminate()
    assert list(Path.cwd().iterdir()) == [home.resolve()]


def test_every_dependency_has_a_pin_that_fits_it():
    text = (ROOT / "constraints.txt").read_text()
    pins = [Requirement(line) for line in text.splitlines() if not line.startswith("#")]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    for wanted in map(Requirement, [*project["dependencies"], *extras["dev"], *extras["postgres"]]):
        versions = [
            spec.version for pin in pins if pin.name == canonicalize_name(wanted.name) for spec in pin.specifier
        ]
        assert versions and all(version in wanted.specifier for version in versions), f"{wanted}: run scripts/pin"
    assert "://" not in text
