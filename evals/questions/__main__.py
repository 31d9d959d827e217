"""Measures the questions: `python -m evals.questions [--split test] [--play none embedded plain] [--sheets FOLDER]`.

With no option, it reports on the stored transcripts and verdicts. After playing again, give the sheets and judge.md to
a strong model, and save its lines as verdicts-NAME.jsonl beside the transcripts.
"""

import argparse
import asyncio
import tempfile
from contextlib import aclosing
from pathlib import Path

from pydantic import TypeAdapter

from agent.scripts.format import Dossier
from agent.service import Conversations
from agent.settings import load_settings
from evals.behaviour import rows
from evals.fidelity.progress import counted
from evals.questions import judging
from evals.questions.play import Exchange, plain, play, product
from evals.rivals import CONTEXT, PlainChat
from evals.serving import embedded_weights, serving

TRANSCRIPTS = TypeAdapter(dict[str, list[Exchange]])
PARTNERS = ("embedded", "none", "plain")


async def play_all(name: str, dossiers: list[Dossier]) -> dict[str, list[Exchange]]:
    # The plain chat takes half a minute a dossier, so it plays every second one.
    numbered = counted(name, list(enumerate(dossiers[:: 2 if name == "plain" else 1])))
    if name == "plain":
        async with serving(embedded_weights(), CONTEXT) as server:
            return {d.id: await play(plain(PlainChat(server)), d, number) for number, d in numbered}
    with tempfile.TemporaryDirectory() as home:
        settings = load_settings(model=name, home=home, database_url=f"sqlite:///{home}/cases.db", policy="default")
        async with aclosing(Conversations.open(settings)) as service:
            await service.prepare()
            return {d.id: await play(product(service), d, number) for number, d in numbered}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--play", nargs="*", choices=PARTNERS, default=[])
    parser.add_argument("--results", type=Path, help="where transcripts and verdicts are kept")
    parser.add_argument("--sheets", type=Path, help="write whatever is not judged yet to this folder")
    options = parser.parse_args()
    folder = options.results or Path(__file__).parent / options.split
    folder.mkdir(exist_ok=True)
    dossiers = [Dossier.model_validate(row) for row in rows(f"dossiers-{options.split}")]
    for name in options.play:
        (folder / f"{name}.json").write_bytes(
            TRANSCRIPTS.dump_json(asyncio.run(play_all(name, dossiers)), indent=1, exclude_none=True)
        )
    played = {path.stem: TRANSCRIPTS.validate_json(path.read_bytes()) for path in sorted(folder.glob("*.json"))}
    judged = judging.read_verdicts(folder)
    for sheet in (judging.question_sheet, judging.preference_sheet) if options.sheets else ():
        (options.sheets / f"{sheet.__name__}.txt").write_text("\n".join(sheet(played, dossiers, judged)), "utf-8")
    print("\n".join(judging.report(played, dossiers, judged)))


if __name__ == "__main__":
    main()
