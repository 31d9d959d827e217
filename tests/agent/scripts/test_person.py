import json
from pathlib import Path

import pytest

from agent.guides import Guides
from agent.reader import Reader
from agent.scripts.format import Crux, Dossier
from agent.scripts.loading import load
from agent.scripts.person import DONT_KNOW, ReaderMatcher, SimulatedPerson

COST = Crux(topic="How much would the repair cost?", reply="The repair costs 900.")
DEADLINE = Crux(topic="When do you have to decide by?", reply="I have to decide by Friday.")
DOSSIER = Dossier(opening="Should I sell my car?", cruxes=[COST, DEADLINE])


class Exact:
    def match(self, question, cruxes):
        return [index for index, crux in enumerate(cruxes) if crux.topic == question]


def test_each_crux_is_told_once_and_only_when_asked(conversation):
    person = SimulatedPerson(DOSSIER, Exact())
    questions = ["What colour is it?", COST.topic, COST.topic]
    answers = [person.answer(conversation.ask(question)) for question in questions]
    assert answers == [DONT_KNOW[0], COST.reply, DONT_KNOW[1]]
    assert person.uncovered == {0: 3}


def test_an_offer_is_taken_and_an_ending_ends_it(conversation):
    person = SimulatedPerson(DOSSIER, Exact())
    conversation.start(DOSSIER.opening)
    offered = conversation.do("summarise")
    assert offered.offer
    assert person.answer(offered) == "ok"
    assert person.answer(offered.model_copy(update={"status": "evidence_limit_reached"})) is None


@pytest.mark.parametrize(
    ("question", "found"),
    [("What would it cost to repair?", 0), ("What is your deadline for deciding?", 1), ("Who else drives it?", None)],
)
def test_the_reader_matches_a_question_in_other_words(question, found):
    assert next(ReaderMatcher(Reader.shared()).match(question, DOSSIER.cruxes), None) == found


def test_run_plays_each_line_of_a_file_of_dossiers(write, run):
    asked = Guides.shared().named("home_old_car_fix_or_change").questions[0].text
    first = {"topic": asked, "reply": "The clutch failed.", "label": "firm"}
    lines = [json.dumps({"id": name, "opening": "Fix my car or replace it?", "cruxes": [first]}) for name in ("a", "b")]
    result = run(write("\n".join(lines), "people.jsonl"), "--max-updates", 2, "--json")
    assert [(record["entry"], record["turn"]) for record in result.records] == [(e, n) for e in "ab" for n in range(3)]
    assert result.records[1]["step"] == {"say": "The clutch failed."}
    assert "Cruxes uncovered: 2 of 2." in result.stderr


def test_the_evaluation_dossiers_load():
    files = sorted((Path(__file__).parents[3] / "evals" / "cases").glob("dossiers*.jsonl"))
    assert files
    assert all(isinstance(loaded.content, Dossier) for file in files for loaded in load(file))
