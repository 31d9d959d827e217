"""Whatever a person does and a model proposes, these hold."""

import tempfile
from datetime import date
from functools import reduce
from pathlib import Path
from typing import get_args

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from engine.case import Case
from engine.commitment import stronger
from engine.events import fold
from engine.records import Source
from engine.selection import case_status, next_question
from engine.steps import Action, Attach
from engine.table import table
from engine.vocabulary import EdgeKind, Firmness, Intent, Move, OpeningKind, Relation, Side, SpanKind, Stance
from tests.desk import Desk, candidate, label, prose, second_look, suggestion


def one_of(literal):
    return st.sampled_from(get_args(literal))


ids = st.sampled_from(["s1", "s2", "s3", "f1", "f2", "f3", "f4", "q1", "q2", "q9", "q10", "i1", "o1", "cost", "zz", ""])
words = st.sampled_from(["Rent is 900", "13 not 900", "[move] 🙂 now", "café\r\n很好", "Yes", "the roof"])
content = st.builds("{} {} {}".format, one_of(Firmness), one_of(SpanKind), st.sampled_from(["", "", "off", "yes"]))
tags = (
    content
    | content
    | one_of(Intent).filter(lambda i: i != "answer")
    | st.builds("{} {}".format, st.sampled_from(["correct", "lean", "decide"]), content)
)
messages = st.lists(st.builds("{}. {{{}}}".format, words, tags), min_size=1, max_size=3).map(" ".join)
texts = st.sampled_from(["Is it dry?", "Is it 77?", "Who pays?", "A claim.", ""])
thoughts = {
    "links": st.lists(st.fixed_dictionaries({"source": ids, "kind": one_of(EdgeKind), "target": ids}), max_size=3),
    "inferences": st.lists(
        st.fixed_dictionaries({"about": ids, "kind": st.just("assumption"), "text": texts}), max_size=2
    ),
    "questions": st.lists(st.builds(candidate, texts, ids), max_size=2),
}
labels = st.builds(label, st.integers(0, 3), one_of(Firmness), ids, kind=one_of(SpanKind), move=one_of(Move))
suggestions = st.builds(suggestion, spans=st.lists(labels, max_size=3), reflection=texts, **thoughts)
revisions = st.lists(st.fixed_dictionaries({"finding": ids, "commitment": one_of(Firmness)}), max_size=2)


class AnyConversation(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.desk = Desk(Path(self.folder.name))

    def teardown(self):
        self.desk.service.store.database.close()
        self.folder.cleanup()

    @initialize(message=messages, kind=one_of(OpeningKind))
    def start(self, message, kind):
        self.desk.start(message, kind)

    @rule(message=messages, proposed=st.none() | suggestions, relation=one_of(Relation), cites=ids)
    def say(self, message, proposed, relation, cites):
        self.desk.reader.relations = {("", ""): relation}
        self.desk.reader.corrects = self.desk.reader.links = {("", "roof")}
        self.desk.reader.stances = {"Rent": "limit", "Yes": "wish", "13": "tipping"}
        self.desk.reader.sides, self.desk.reader.news = {("", "roof"): "favours"}, {("", "roof"): "meets"}
        self.desk.reader.measures = {("", "roof")}
        self.desk.connect(proposed or "rubbish", prose(("A claim.", cites)), "rubbish")
        turn = self.desk.say(message)
        read = {span.start: span.firmness for span in turn.spans}
        assert not any(stronger(finding.commitment, read[finding.start]) for finding in turn.findings)

    @rule(question=st.sampled_from(["Is it dry?", "Who pays?"]))
    def ask(self, question):
        self.desk.ask(question)

    @rule(
        action=one_of(Action),
        on=st.none() | ids.filter(bool),
        looked=st.builds(second_look, revisions=revisions, **thoughts),
        row=st.none() | ids.filter(bool),
        stance=one_of(Stance),
        side=st.none() | one_of(Side),
    )
    def press(self, action, on, looked, row, stance, side):
        self.desk.connect(looked, prose(("A claim.", "f2")))
        fields = {
            "mark": {"stance": stance},
            "place": {"option": "o1", "criterion": row, "side": side},
            "fill": {"option": "o1", "criterion": row},
            "set_review": {"date": date(2030, 1, 1)},
        }
        worded = action in ("correct", "add_option", "add_criterion")
        self.desk.do(action, on, "It is 5. {firm figure}" if worded else None, **fields.get(action, {}))

    @rule(pages=st.lists(words, min_size=1, max_size=2))
    def attach(self, pages):
        assert {f.commitment for f in self.desk.take(Attach(attach="a.txt", pages=pages)).findings} <= {"reported"}

    @invariant()
    def every_stated_node_traces_to_exact_source_text(self):
        case = self.desk.case
        for finding in case.findings.values():
            source = case.sources[finding.source_id]
            assert source == Source.of(source.text, source.type)
            assert source.text[finding.start : finding.end] == finding.quote
            assert finding.proposition == finding.quote or finding.correction_id in case.sources
        for node in case.nodes.values():
            if node.provenance.basis == "stated":
                assert node.provenance.evidence
                assert set(node.provenance.evidence) <= case.findings.keys() | case.sources.keys()
                assert "A claim" not in node.description
        assert all({edge.source, edge.target} <= case.nodes.keys() for edge in case.edges.values())

    @invariant()
    def the_fold_of_the_stored_log_is_the_live_state(self):
        events = self.desk.service.store.events("me", self.desk.case_id)
        assert reduce(fold, events, Case(id=self.desk.case_id, owner="me")) == self.desk.case

    @invariant()
    def nothing_excluded_is_used(self):
        case = self.desk.case
        excluded = {key for key, finding in case.findings.items() if not finding.eligible}
        understanding = case.frame.understanding
        lines = [*understanding.prose, *(line for section in understanding.sections for line in section.lines)]
        assert not excluded & {key for line in lines for key in line.cites}
        assert not excluded & {node.id for node in case.live_nodes()}
        assert not excluded & {key for question in case.live_questions() for key in question.rests_on}
        assert not excluded & {e.finding.id for row in table(case).rows for cell in row.cells for e in cell.entries}
        for question in case.live_questions():
            assert question.status not in ("answered", "tentative") or set(question.answers) - excluded

    @invariant()
    def investigating_always_has_a_question(self):
        case = self.desk.case
        assert case_status(case) != "investigating" or next_question(case)
        assert case.frame.pending.question_id in (None, *case.questions)


TestAnyConversation = AnyConversation.TestCase
TestAnyConversation.settings = settings(
    max_examples=30,
    stateful_step_count=15,
    deadline=None,
    derandomize=True,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
