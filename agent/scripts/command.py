"""`confidence run`, from its options to its exit status."""

import os
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from agent.errors import BadSetting
from agent.library import load_policy
from agent.models import terminal_progress
from agent.scripts import summary
from agent.scripts.display import Display
from agent.scripts.junit import junit
from agent.scripts.loading import Loaded, check_rule_names, load_all
from agent.scripts.recording import Recording, Tape
from agent.scripts.report import counted
from agent.scripts.results import Played
from agent.scripts.runner import Runner
from agent.scripts.targets import Target, in_process
from agent.settings import Settings

_SCRIPTS_AT_ONCE = 4


@dataclass(frozen=True)
class RunOptions:
    as_json: bool = False
    quiet: bool = False
    strict: bool = False
    coverage: bool = False
    keep: bool = False
    repeat: int = 1
    max_updates: int | None = None
    junit: Path | None = None
    record: Path | None = None
    replay: Path | None = None
    url: str | None = None


async def run_scripts(settings: Settings, paths: Sequence[Path], options: RunOptions) -> int:
    """0 if everything held, else 1. A bad script or setting raises before anything is sent."""
    began, policy = time.perf_counter(), load_policy(settings.policy)
    _check_options(settings, options)
    scripts = load_all(paths, ignore=[path for path in (options.record, options.replay) if path])
    _check_outputs(scripts, options)
    for script in () if options.url else scripts:
        check_rule_names(script, policy)
    plan = [(script, run) for script in scripts for run in range(1, options.repeat + 1)]
    order = [(script.name, run) for script, run in plan]
    display = Display(order, options.repeat, as_json=options.as_json, quiet=options.quiet)
    if options.repeat > 1:
        display.say([f"{len(plan)} runs: {counted(len(scripts), 'script')}, {options.repeat} times. All must hold."])
    runs: list[Played] = []
    async with _target(settings, options) as target:
        runner = Runner(target, options.strict, options.max_updates, partial(display.turn, target))
        async with aclosing(runner.play_all(plan, _at_once(settings, options))) as results:
            with display:
                async for played in results:
                    runs.append(played)
                    display.finished(played)
        display.say(summary.stability(runs) if options.repeat > 1 else ())
        display.say(["", *summary.coverage(runs, policy, in_full=options.coverage)])
        display.say(summary.totals(runs, target.counts, time.perf_counter() - began))
    if options.junit:
        _write(options.junit, junit(runs, options.repeat))
    if all(run.skipped for run in runs):
        raise BadSetting("No script was run. Run these without --url.")
    return int(any(run.faults for run in runs))


@asynccontextmanager
async def _target(settings: Settings, options: RunOptions) -> AsyncIterator[Target]:
    if options.url:
        # Only this target needs FastAPI, which is slow to import.
        from agent.scripts.remote import remote

        async with remote(settings, options.url, keep=options.keep) as server:
            yield server
        return
    replay = Tape.read(options.replay) if options.replay else None
    async with in_process(settings, keep=options.keep, replay=replay) as target:
        with terminal_progress() as progress:
            await target.service.prepare(progress)
        if options.record:
            model = target.service.model
            recording = Recording(version=1, model=model.name if model else "none", mode=target.service.mode)
            target.record = Tape(recording, options.record.parent)
        yield target
        if options.record:
            _write(options.record, recording.model_dump_json(indent=1))


def _at_once(settings: Settings, options: RunOptions) -> int:
    """The reader frees the interpreter, so scripts overlap well. Whatever is outside this run sees one at a time."""
    shares_something = (
        options.url or options.keep or options.record or (settings.model != "none" and not options.replay)
    )
    return 1 if shares_something else _SCRIPTS_AT_ONCE


def _check_options(settings: Settings, options: RunOptions) -> None:
    if options.record and options.replay:
        raise BadSetting("Give --record or --replay, not both.")
    if options.url and (options.record or options.replay or settings.policy != "default"):
        raise BadSetting("A server uses its own model and policy, so --url takes no --record, --replay or --policy.")


def _check_outputs(scripts: Sequence[Loaded], options: RunOptions) -> None:
    """Found out now, before the run has spent any calls."""
    taken = {script.path.resolve() for script in scripts} | ({options.replay.resolve()} if options.replay else set())
    for flag, path in (("--junit", options.junit), ("--record", options.record)):
        if path is None:
            continue
        if path.resolve() in taken:
            raise BadSetting(f"{flag} {path} would overwrite a file that this run uses. Choose another name.")
        taken.add(path.resolve())
        nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise BadSetting(f"{flag} {path} cannot be written. Name a file in a folder that you can write to.")
    if options.record and options.record.is_file() and options.record.stat().st_size:
        # A slip such as `--record scripts/first.yaml scripts` must not cost a script.
        Tape.read(options.record)


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n", encoding="utf-8")
    except OSError as error:
        raise BadSetting(f"{path} cannot be written: {error.strerror}.") from None
