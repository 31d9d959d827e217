"""What an earlier version saved opens whole. tests/samples/make.py made the samples."""

import shutil
from contextlib import closing
from datetime import date

from agent.files.archive import export_case, import_case
from agent.library import load_library
from agent.store import Store
from engine.agenda import tipping_points, to_find_out
from engine.decision import decision_record
from engine.steps import Do
from engine.table import table
from tests.samples.make import DATABASE, EXPORT


def test_the_database_and_the_export_of_format_1_hold_the_same_whole_case(tmp_path, elsewhere, blank):
    case = import_case(elsewhere, load_library(), "me", EXPORT.read_bytes())
    with closing((old := Store(f"sqlite:///{shutil.copy(DATABASE, tmp_path)}")).database):
        assert old.load("me", case.id) == case
        assert export_case(old, "me", case.id) == export_case(elsewhere, "me", case.id)
        assert [exchange.record.turn for exchange in old.exchanges("me", case.id)] == list(range(24))

    pay = next(row for row in table(case).rows if row.heading.quote == "I'd like more pay.")
    assert [(e.finding.quote, e.side) for e in pay.cells[0].entries] == [
        ("The offer is 8k more than I earn now.", "favours")
    ]
    assert [f.attribution for f in case.findings.values() if f.document] == [
        "offer letter.pdf, page 1",
        "offer letter.pdf, page 2",
    ]
    assert ("Four months.", "Six months.") in [(f.quote, f.proposition) for f in case.findings.values()]
    plan = to_find_out(case, load_library())[0].question
    assert (plan.who, plan.due) == ("I'll ask the founder.", date(2027, 1, 8))
    assert [point.condition.quote for point in tipping_points(case)] == ["A counter-offer with a promotion."]
    record = decision_record(case)
    assert (record.choice.quote, record.review_on) == ("I'm taking the offer.", date(2027, 4, 5))
    assert [finding.quote for finding in record.reasons] == ["I'll learn far more there."]

    blank.case_id = import_case(blank.service.store, load_library(), "me", EXPORT.read_bytes()).id
    assert "believed" in blank.take(Do(do="review")).reply
