import os
import tempfile

import pytest

from tests.desk import Desk

NO_SKIPS = bool(os.environ.get("CONFIDENCE_NO_SKIPS"))
PREFIXES = ("CONFIDENCE_", "OPENAI_", "ANTHROPIC_", "OLLAMA_")
# Large models are downloaded once, into the developer's own cache.
KEPT = ("CONFIDENCE_MODEL_CACHE",)


def pytest_configure(config):
    """For the whole run, so that script files and fixtures wider than one test are covered too."""
    patch, folder = pytest.MonkeyPatch(), tempfile.TemporaryDirectory()
    config.add_cleanup(patch.undo)
    config.add_cleanup(folder.cleanup)
    for name in list(os.environ):
        if name.upper().startswith(PREFIXES) and name not in KEPT:
            patch.delenv(name)
    patch.setenv("CONFIDENCE_HOME", folder.name)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CONFIDENCE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def blank(tmp_path):
    """A conversation with a scripted reader, before its opening."""
    desk = Desk(tmp_path)
    yield desk
    desk.service.store.database.close()


@pytest.fixture
def desk(blank):
    blank.start("Should we [move the warehouse] or [stay put]? {firm choice}")
    return blank


def _no_skip(report):
    if NO_SKIPS and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CONFIDENCE_NO_SKIPS is set. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _no_skip((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _no_skip((yield))
