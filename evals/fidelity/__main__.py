"""Measures, through the whole turn, whether anything is recorded as stronger than it was said."""

import argparse
import asyncio
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from agent.errors import ConfidenceError
from agent.library import load_policy
from agent.models.weights import EMBEDDED_REPO, Converted
from agent.service import Conversations
from agent.settings import load_settings
from agent.store import Store
from evals.fidelity.baselines import install_langextract, run_baselines
from evals.fidelity.faithful import survival
from evals.fidelity.measures import Column, Measure, Outcome, Share, comparison, shares, table
from evals.fidelity.play import Player, play, remembering_reader
from evals.fidelity.rows import SEED, balanced, commitment_of, load
from evals.reader.examples import Message

_SPLITS = {"dev": "the reader's thresholds were set on it", "test": "never trained or calibrated on"}


def main(arguments: Sequence[str] | None = None) -> None:
    options = _options(arguments)
    try:
        with TemporaryDirectory() as folder:
            # In narrow mode a model only words questions, so leaving it out changes no label.
            service = Conversations(Store(f"sqlite:///{folder}/cases.db"), None, "narrow", load_policy("default"))
            try:
                _report(service, options)
            finally:
                asyncio.run(service.aclose())
    except ConfidenceError as error:
        sys.exit(error.message)


def _report(service: Conversations, options: argparse.Namespace) -> None:
    rows = load(options.split, options.circa, options.limit)
    outcomes = asyncio.run(play(replace(service, reader=remembering_reader()), rows))
    results = shares(outcomes)
    results[Measure.SURVIVAL] = Share(*survival(options.split))
    print(table(results), _method(options), sep="\n\n", flush=True)
    if options.errors:
        _list_errors("Misread", outcomes)
    if not options.baselines:
        return
    sample = balanced(load(options.split).answers, commitment_of, options.baselines)
    columns = asyncio.run(_compare(service, sample, options.baseline_model))
    print(f"\n{comparison(columns)}\n")
    print(
        f"The same {len(sample)} answers, balanced by label (seed {SEED}). Both baselines run {options.baseline_model} "
        "at 4 bits, with one example a label and their output constrained to the labels. They keep no case, so only "
        "their label is judged. A reply in which LangExtract grounds no answer counts as `elsewhere`."
    )
    for column in columns[1:] if options.errors else ():
        _list_errors(f"Misread: {column.name}", column.outcomes)


async def _compare(service: Conversations, sample: Sequence[Message], repo: str) -> list[Column]:
    cache, player = load_settings().model_cache, Player(service)
    python = install_langextract(cache)
    outcomes = await player.run("Confidence Engine", sample, player.answer)
    ours = Column("Confidence Engine", outcomes, median(player.answer_seconds))
    return [ours, *await run_baselines(sample, Converted(cache, repo), python)]


def _method(options: argparse.Namespace) -> str:
    notes = [f"The {options.split} split: model-written and model-labelled; {_SPLITS[options.split]}."]
    if options.limit:
        notes.append(f"At most {options.limit} rows of each kind, balanced by label (seed {SEED}).")
    if options.circa:
        use = "were not used" if options.circa_held_out else "may have been used"
        notes.append(
            f"Circa: a sample of {options.circa.name} (seed {SEED}), whose rows {use} to calibrate the reader."
        )
    return " ".join([*notes, "Intervals are Wilson's."])


def _list_errors(title: str, outcomes: Sequence[Outcome]) -> None:
    for measure in Measure:
        if wrong := [f"- {outcome.detail}" for outcome in outcomes if outcome.measure is measure and outcome.wrong]:
            print(f"\n### {title}. {measure.title}\n", *wrong, sep="\n", flush=True)


def _options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m evals.fidelity", description=__doc__)
    parser.add_argument("--split", choices=_SPLITS, default="dev")
    parser.add_argument("--circa", type=Path, metavar="PATH", help="Circa rows that were not trained on")
    parser.add_argument("--circa-held-out", action="store_true", help="say that they were not calibrated on either")
    parser.add_argument("--limit", type=int, metavar="N", help="play at most N rows of each kind")
    parser.add_argument("--baselines", type=int, metavar="N", help="compare with a prompt and LangExtract on N answers")
    parser.add_argument("--baseline-model", default=EMBEDDED_REPO, metavar="REPO", help="another size of SmolLM2")
    parser.add_argument("--errors", action="store_true", help="list the misread rows (dev only)")
    options = parser.parse_args(arguments)
    if options.errors and options.split == "test":
        parser.error("the test split is only ever reported on, so it has no --errors")
    if any(number is not None and number < 1 for number in (options.limit, options.baselines)):
        parser.error("--limit and --baselines take a number from 1 up")
    if options.circa and not options.circa.is_file():
        parser.error(f"there is no file {options.circa}")
    return options


if __name__ == "__main__":
    main()
