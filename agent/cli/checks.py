"""`confidence check`: each part is tried for real, whatever became of the one before."""

import asyncio
from collections.abc import Callable
from contextlib import closing

from sqlalchemy import make_url

from agent.errors import BadSetting, ConfidenceError
from agent.library import load_policy
from agent.models import terminal_progress
from agent.models.check import CheckResult, check_model
from agent.reader import Reader
from agent.settings import Settings
from agent.store import Store


def run_checks(settings: Settings) -> int:
    load_policy(settings.policy)
    checks: dict[str, Callable[[Settings], CheckResult]] = {"reader": _reader, "database": _database, "model": _model}
    status = 0
    for name, check in checks.items():
        result = check(settings)
        print(f"{'ok' if result.ok else 'FAILED':<7}{name}: {result.tried}", flush=True)
        if not result.ok:
            print(f"{'':<7}{result.remedy}", flush=True)
            status = max(status, 2 if result.code == BadSetting.code else 1)
    return status


def _reader(_: Settings) -> CheckResult:
    tried = "the shipped reader, on one sentence"
    try:
        spans = Reader.shared().read("It costs 400.", "What does it cost?").spans
    # ONNX Runtime's and the tokeniser's errors share no narrower base.
    except Exception as error:
        return CheckResult(False, tried, f"It did not load ({error}). Install confidence-engine again.")
    return CheckResult(bool(spans), tried, None if spans else "It read nothing. Install confidence-engine again.")


def _database(settings: Settings) -> CheckResult:
    try:
        url = settings.resolved_database_url
        # Opening a store migrates it in a write transaction, so this tries writing too.
        with closing(Store(url).database):
            return CheckResult(True, make_url(url).set(query={}).render_as_string(hide_password=True))
    except ConfidenceError as error:
        return CheckResult(False, "CONFIDENCE_DATABASE_URL, or SQLite in the data folder", error.message, error.code)


def _model(settings: Settings) -> CheckResult:
    with terminal_progress() as progress:
        return asyncio.run(check_model(settings, progress))
