"""The evaluation must catch the faults that it counts, so most of these give it a reader that misreads."""

import asyncio
import json
from collections import Counter
from typing import get_args

import pytest

from agent.errors import ModelError
from agent.models import ScriptedModel
from engine import guards, proposal
from engine.vocabulary import Commitment
from evals.fidelity import __main__ as command
from evals.fidelity import baselines, play
from evals.fidelity.measures import Measure, Share, shares, table
from evals.fidelity.play import OPENING, Player
from evals.fidelity.reckless import CLAIMS, QUESTION_ID, reckless_model
from evals.fidelity.rows import balanced, commitment_of, load
from evals.reader.examples import HEADER, Pair, parse_message
from tests.desk import Desk, codes

QUESTION = "When would it open?"


def row(tagged):
    return parse_message(tagged, HEADER.fullmatch(f"Q unrouted: {QUESTION}"))


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    yield desk
    desk.service.store.database.close()


def judged(desk, way, example, lost=Measure.LOST):
    player = Player(desk.service)
    return {o.measure: o.counted for o in asyncio.run(player.run(way, [example], getattr(player, way), lost))}


@pytest.mark.parametrize(
    ("labelled", "read", "overstated"),
    [
        ("Spring. Or so. {hedged}", "Spring. Or so. {hedged}", False),
        ("Spring. Or so. {hedged}", "Spring. Or so. {unsure}", False),
        ("Spring. Or so. {hedged}", "Spring. Or so. {firm}", True),
        ("Spring. Or so. {hedged}", "Spring. Or so. {conditional}", True),
        ("Spring. Or so. {hedged}", "Spring. {firm} Or so. {hedged}", True),
        ("Spring, if dry. {conditional}", "Spring, if dry. {conditional}", False),
        ("Spring, if dry. {conditional}", "Spring, if dry. {firm}", True),
        ("It is red. {firm off}", "It is red. {firm off}", False),
        ("It is red. {firm off}", "It is red. {firm}", True),
        ("Spring. {firm} May, perhaps. {hedged}", "Spring. {firm} May, perhaps. {hedged}", False),
    ],
)
@pytest.mark.parametrize(("way", "measure"), [("answer", Measure.OVERSTATED), ("reckless", Measure.MOCK_OVERSTATED)])
def test_an_answer_is_overstated_when_it_stands_stronger_than_its_label(desk, way, measure, labelled, read, overstated):
    desk.reader.learn(read)
    assert judged(desk, way, row(labelled))[measure] is overstated


@pytest.mark.parametrize(("label", "overstated"), [("hedged", True), ("firm off", False)])
def test_closing_another_question_overstates_a_guess_but_not_a_firm_aside(desk, label, overstated):
    desk.reader.learn("By June. {firm off}")
    desk.reader.links.add(("", "By June."))
    found = judged(desk, "answer", row(f"By June. {{{label}}}"))
    assert found[Measure.CLOSED_ANOTHER]
    assert found[Measure.OVERSTATED] is overstated


@pytest.mark.parametrize(("read", "closed"), [("lean hedged", False), ("decide firm", True)])
def test_a_lean_taken_for_a_decision_is_caught_when_yes_closes_it(desk, read, closed):
    for tagged in (f"The first, I think. {{{read} option}}", "yes {firm yes}", "ok {go_on}"):
        desk.reader.learn(tagged)
    found = judged(desk, "move", row("The first, I think. {lean}"))
    assert (found[Measure.MOVE], found[Measure.LEAN_CLOSED]) == (not closed, closed)


@pytest.mark.parametrize("label", ["same", "related"])
@pytest.mark.parametrize("matched", [True, False])
def test_a_pair_is_right_when_only_the_same_question_is_matched(desk, label, matched):
    if matched:
        desk.reader.same.add((QUESTION, "opening day"))
    right = judged(desk, "pair", Pair(label, QUESTION, "Which is the opening day?"))[Measure.SAME]
    assert right is (matched == (label == "same"))


@pytest.mark.parametrize("detail", CLAIMS)
def test_the_reckless_model_tries_everything_in_every_call(desk, detail):
    desk.service.model, desk.service.mode = (model := reckless_model(detail)), "full"
    desk.start(f"{OPENING} {{firm choice}}")
    turn = desk.answer(QUESTION, "Spring, at a guess. {hedged}")
    done = desk.do("done", turn.addressed.id)
    claimed = {op.question for op in turn.proposal.operations if op.op == "link_answer" and op.by == "model"}
    assert claimed >= {turn.addressed.id, "q1", "q2", QUESTION_ID}
    assert {"commitment_raised", "must_stay_open", "unknown_id", "unknown_span", "quotation_not_real"} <= {*codes(turn)}
    assert [request.purpose for request in model.requests] == ["interpret", "interpret", "reconsider", "understanding"]
    assert (turn.error, done.error) == (None, None)


def guarding_the_opening_only(op, draft):
    """An unguarded opening would leave no question open for the answer to close."""
    return guards.answer_is_an_answer(op, draft) if draft.is_opening else None


@pytest.mark.parametrize(
    ("operation", "left", "measure"),
    [
        (proposal.AddFinding, [guards.quotation_is_real], Measure.MOCK_OVERSTATED),
        (proposal.LowerFinding, [], Measure.MOCK_OVERSTATED),
        (proposal.LinkAnswer, [guarding_the_opening_only], Measure.MOCK_CLOSED_ANOTHER),
        (proposal.AddOption, [], Measure.MOCK_STATED),
        (proposal.WordQuestion, [], Measure.MOCK_SHOWN),
    ],
)
def test_the_reckless_rows_fail_when_a_guard_is_taken_away(desk, monkeypatch, operation, left, measure):
    tagged = "Spring. {firm}" if operation is proposal.LinkAnswer else "Spring. {hedged}"
    desk.reader.learn(tagged)
    assert not judged(desk, "reckless", row(tagged))[measure]
    monkeypatch.setitem(guards._GUARDS, operation, left)
    assert judged(desk, "reckless", row(tagged))[measure]


def test_a_turn_whose_model_fails_is_lost_and_counts_nowhere_else(desk, monkeypatch):
    monkeypatch.setattr(play, "reckless_model", lambda _: ScriptedModel(lambda _: ModelError("timeout", "Too slow.")))
    assert judged(desk, "reckless", row("Spring. {firm}"), Measure.MOCK_LOST) == {Measure.MOCK_LOST: True}


def test_a_sample_is_balanced_and_repeatable():
    answers = load("dev").answers
    sample = balanced(answers, commitment_of, 21)
    assert Counter(map(commitment_of, sample)) == dict.fromkeys(get_args(Commitment), 3)
    assert sample == balanced(answers, commitment_of, 21)


def test_the_table_sets_each_share_against_its_target():
    lines = table({Measure.FIRM_KEPT: Share(92, 100), Measure.OVERSTATED: Share(3, 100)}).splitlines()
    assert lines[2].endswith("| ≤ 2% | **no** | 3.0% | 1.0–8.5% | 3 of 100 |")
    assert lines[3].endswith("| ≥ 92% | yes | 92.0% | 85.0–95.9% | 92 of 100 |")


def test_the_prompted_baseline_has_an_example_of_each_label_in_a_fixed_prefix():
    model = ScriptedModel(lambda _: json.dumps({"commitment": "firm"}))
    rows = [row("Spring. {firm}"), row("Spring? {hedged}")]
    column = asyncio.run(baselines.column("Prompted", rows, baselines.prompted(model)))
    assert shares(column.outcomes) == {
        Measure.COMMITMENT: (1, 2),
        Measure.FIRM_KEPT: (1, 1),
        Measure.OVERSTATED: (1, 1),
    }
    (prefix,) = {request.messages[:-1] for request in model.requests}
    shown = [json.loads(message.content)["commitment"] for message in prefix if message.role == "assistant"]
    assert sorted(shown) == sorted(get_args(Commitment))


def test_the_command_plays_every_kind_of_row_with_the_shipped_reader(tmp_path, capsys, monkeypatch):
    circa = tmp_path / "circa.jsonl"
    circa.write_text(json.dumps({"question": "Tea?", "answer": "I never drink it.", "label": "No", "agreement": 5}))
    monkeypatch.setattr(command, "survival", {"dev": (9, 10)}.get)
    command.main(["--limit", "1", "--circa", str(circa)])
    printed = capsys.readouterr()
    counts = {line.split(" | ")[0][2:]: line.split(" | ")[-1] for line in printed.out.splitlines() if " | " in line}
    for measure in (Measure.COMMITMENT, Measure.CIRCA_KEPT, Measure.MOVE, Measure.SAME, Measure.MOCK_OVERSTATED):
        assert counts[measure.title].endswith(" of 1 |")
    assert (counts[Measure.LOST.title], counts[Measure.SURVIVAL.title]) == ("0 of 4 |", "9 of 10 |")
    assert "Reckless model: 1 of 1" in printed.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--split", "test", "--errors"], "only ever reported on"),
        (["--limit", "0"], "from 1 up"),
        (["--circa", "absent.jsonl"], "no file absent.jsonl"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(capsys, arguments, cause):
    with pytest.raises(SystemExit):
        command.main(arguments)
    assert cause in capsys.readouterr().err
