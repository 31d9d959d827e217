import re
import shutil
import subprocess
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[3] / "docs" / "api.md").read_text(encoding="utf-8")


def examples(language):
    found = re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)
    assert found
    return "\n".join(found)


@pytest.fixture(autouse=True)
def _as_the_page_says(url, monkeypatch):
    monkeypatch.setenv("CONFIDENCE_URL", url)
    monkeypatch.setenv("CONFIDENCE_TOKEN", "anns-token")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def test_the_python_examples_run(capsys):
    names = {}
    exec(compile(examples("python"), "docs/api.md", "exec"), names)
    names["api"].close()
    assert names["opening"]["reply"] in capsys.readouterr().out


def test_the_shell_example_opens_a_case(api):
    if not shutil.which("curl"):
        pytest.skip("curl is not on PATH")
    subprocess.run(["sh", "-ec", examples("sh")], check=True, capture_output=True)
    assert [case["title"] for case in api.get("/cases").json()["items"]] == ["Should I sell the van?"]


def test_the_page_lists_exactly_the_routes(api):
    paths = api.get("/openapi.json").json()["paths"]
    served = {f"{method.upper()} /api{path.format(case_id='{id}')}" for path in paths for method in paths[path]}
    assert set(re.findall(r"^\| `([A-Z]+ /api\S+)`", PAGE, re.MULTILINE)) == served
