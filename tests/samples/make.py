"""Makes the samples of format 1, which every later version must open: python -m tests.samples.make

Once a format is released, its samples are never made again.
"""

import sqlite3
import tempfile
from contextlib import closing
from datetime import date
from pathlib import Path

from agent.files.archive import export_case
from engine.steps import Attach
from tests.desk import Desk

DATABASE, EXPORT = Path(__file__).with_name("format-1.db"), Path(__file__).with_name("format-1.json")
TODAY = date(2027, 1, 4)


def rich_case(desk):
    """Fifteen turns and the decision's record: a table, a file, a plan, a correction and an undo."""
    desk.service.today = lambda: TODAY
    reader = desk.reader
    reader.stances = {"home by six": "limit", "more pay": "wish", "counter-offer": "wish"}
    reader.sides = {
        ("the offer", "8k"): "favours",
        ("the offer", "till seven"): "counts_against",
        ("the bank", "leave at five"): "favours",
    }
    reader.measures = {("more pay", "8k"), ("home by six", "till seven"), ("home by six", "leave at five")}
    desk.start("Should I [take the offer] from the café start-up, or [stay at the bank]? {firm choice}")
    desk.say("I must be home by six for the children. {firm want} I'd like more pay. {firm want}")
    desk.say("The offer is 8k more than I earn now. {firm figure off}")
    desk.say("I think they often work till seven, but I'm not sure. {hedged fact off}")
    desk.say("At the bank I leave at five every day. {firm fact off}")
    savings = desk.answer("How long would your savings last?", "Four months. {firm figure}").findings[0]
    desk.do("correct", savings.id, "Six months. {firm figure}")
    pages = (
        "The salary is £68,000 a year, reviewed each April.",
        "Either side may end probation with a week's notice.",
    )
    desk.take(Attach(attach="offer letter.pdf", pages=pages))
    desk.answer("How long will their funding last?", "No idea. {unsure fact}")
    desk.do("plan", text="I'll ask the founder. {firm fact}", date=date(2027, 1, 8))
    desk.say("My manager says the team will shrink next year. {reported fact off}")
    desk.say("The biscuits are better. {firm fact off}")
    desk.do("undo")
    desk.say("I'm leaning to the offer. {lean hedged option}")
    desk.say("A counter-offer with a promotion. {firm fact}")
    desk.say("I'm taking the offer. {decide firm option}")
    desk.do("confirm")
    desk.say("ok {go_on}")
    desk.say("I'll learn far more there. {firm fact}")
    desk.say("It could fold within two years. {hedged fact}")
    desk.say("Fairly sure. {hedged fact}")
    desk.do("set_review", date=date(2027, 4, 5))
    return desk


def main():
    with tempfile.TemporaryDirectory() as folder:
        desk = rich_case(Desk(Path(folder)))
        EXPORT.write_bytes(export_case(desk.service.store, "me", desk.case_id).encode())
        desk.service.store.database.close()
        DATABASE.unlink(missing_ok=True)
        with closing(sqlite3.connect(Path(folder, "cases.db"))) as database:
            database.execute("VACUUM INTO ?", [str(DATABASE)])


if __name__ == "__main__":
    main()
