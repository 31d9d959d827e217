import json

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from agent.cli import app
from agent.errors import BadInput
from agent.files.archive import export_case, import_case
from agent.files.exports import export
from agent.files.limits import LARGEST_EXPORT
from agent.library import load_library
from engine.steps import Say
from tests.engine import test_invariants
from tests.samples.make import EXPORT, TODAY


def exported(desk):
    return export_case(desk.service.store, "me", desk.case_id)


def bring(store, text, owner="ann"):
    return import_case(store, load_library(), owner, text if isinstance(text, bytes) else text.encode())


def test_a_case_imports_back_identically_for_whoever_imports_it(rich, elsewhere):
    text = exported(rich)
    case = bring(elsewhere, text)
    assert case == elsewhere.load("ann", rich.case_id) == rich.case.model_copy(update={"owner": "ann"})
    assert elsewhere.events("ann", case.id) == rich.service.store.events("me", case.id)
    assert export_case(elsewhere, "ann", case.id) == text
    assert list(json.loads(text).items())[:2] == [("format", "confidence-engine-case"), ("version", 1)]


@pytest.mark.parametrize("owner", ["me", "ann"])
def test_an_id_that_is_taken_gives_a_copy_and_leaves_the_other_case_alone(desk, owner):
    text, store = exported(desk), desk.service.store
    desk.say("A later secret. {firm fact}")
    before, copy = exported(desk), bring(store, text, owner)
    assert copy.id != desk.case_id and exported(desk) == before
    assert export_case(store, owner, copy.id) == text.replace(desk.case_id, copy.id)


def test_an_imported_case_carries_on_and_can_be_undone(rich):
    rich.case_id = bring(rich.service.store, exported(rich), "me").id
    rich.do("undo")
    assert rich.case.decisions[rich.case.frame.decision_id].review_on.month == 2
    assert rich.take(Say(say="More.")).case_id == rich.case_id


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_export_that_windows_saved_again_is_the_same_case(elsewhere, encoding):
    text = EXPORT.read_text(encoding="utf-8")
    case = bring(elsewhere, text.replace("\n", "\r\n").encode(encoding))
    assert json.loads(export_case(elsewhere, "ann", case.id))["events"][1] == json.loads(text)["events"][1]


def first(archive, table, **having):
    changes = (event["change"] for event in archive["events"] if "change" in event)
    return next(r for change in changes for r in change[table] if all(r[k] == v for k, v in having.items()))


def last_change(archive):
    return archive["events"][-1]["change"]


DAMAGE = {
    "newer version": lambda a: a.update(version=2, events="different"),
    "not an exported case": lambda a: a.update(format="other"),
    "damaged at version": lambda a: a.pop("version"),
    "damaged at id": lambda a: a.update(id="../x"),
    "no opening": lambda a: a.update(events=[]),
    "not known": lambda a: a["events"][1].update(type="secret"),
    "another turn's": lambda a: a["events"].pop(3),
    "out of order": lambda a: a["events"][3].update(turn=5),
    "valid number": lambda a: a["events"][2]["record"]["diagnostics"]["node_ms"].update(ask=float("nan")),
    "ISO time": lambda a: a["events"][1].update(at="yesterday"),
    "title": lambda a: a["events"][0].update(title="x\0"),
    "the limit is 200": lambda a: a["events"][3].update(step={"attach": "a.txt", "pages": ["x"] * 201}),
    "does not match the step": lambda a: a["events"][3].update(step={"say": "Other words."}),
    "source does not match": lambda a: first(a, "sources").update(text="Other words."),
    "quotation in f1": lambda a: first(a, "findings").update(quote="I am sure."),
    "wording of f1": lambda a: first(a, "findings").update(proposition="I am sure."),
    "file or page": lambda a: first(a, "findings", page=2).update(page=1),
    "more than a reported claim": lambda a: first(a, "findings", page=2).update(commitment="firm"),
    "missing from the nodes": lambda a: first(a, "edges").update(target="f999"),
    "missing from the findings": lambda a: first(a, "questions").update(answers=["f999"]),
    "missing from the questions": lambda a: last_change(a)["frame"]["pending"].update(question_id="q999"),
    "refers to something missing": lambda a: last_change(a).update(removed=["f2"]),
    "never issued": lambda a: last_change(a)["issued"].update(f=1),
    "in a circle": lambda a: (q := first(a, "questions")).update(parent_id=q["id"]),
    "library unknown": lambda a: first(a, "questions").update(angle="other"),
    "Undo would return": lambda a: last_change(a)["frame"].update(undo_to=9999),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_export_is_refused_whole(elsewhere, cause):
    archive = json.loads(EXPORT.read_bytes())
    DAMAGE[cause](archive)
    with pytest.raises(BadInput, match=cause):
        bring(elsewhere, json.dumps(archive))
    assert elsewhere.summaries("ann", 0, 1) == ([], 0)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: EXPORT.read_bytes()[:9000], "cut short"),
        (lambda: b"", "not an exported case"),
        (lambda: b"[1]", "not an exported case"),
        (lambda: b"# Decision brief", "not an exported case"),
        (lambda: b'{"a":' * 100_000, "not valid JSON"),
        (lambda: b" " * (LARGEST_EXPORT + 1), "limit of 50 MB"),
    ],
)
def test_what_is_no_export_says_so(elsewhere, make, cause):
    with pytest.raises(BadInput, match=cause):
        bring(elsewhere, make())


def test_a_bad_value_in_a_step_is_named(elsewhere):
    archive = json.loads(EXPORT.read_bytes())
    next(event["step"] for event in archive["events"] if event.get("step", {}).get("date"))["date"] = "31/01/2027"
    with pytest.raises(BadInput, match=r"date\. Input should be a valid date"):
        bring(elsewhere, json.dumps(archive))


class AnyExport(test_invariants.AnyConversation):
    """The checks on an import must never refuse what the engine itself wrote."""

    def teardown(self):
        if self.desk.case_id:
            store = self.desk.service.store
            copy = bring(store, exported(self.desk))
            assert copy.model_copy(update={"id": self.desk.case_id, "owner": "me"}) == self.desk.case
            assert "## The situation" in export(store, load_library(), "ann", copy.id, "md", TODAY)
        super().teardown()


TestAnyExport = AnyExport.TestCase
TestAnyExport.settings = settings(test_invariants.TestAnyConversation.settings, max_examples=20)


def test_the_commands_import_list_and_export(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    case_id = run("import", EXPORT).stdout.strip()
    assert case_id == json.loads(EXPORT.read_bytes())["id"]
    assert run("cases", "list").stdout.splitlines()[1].startswith(case_id)
    assert run("export", case_id).stdout.startswith("# Decision brief")
    assert run("export", case_id, "--format", "html").stdout.startswith("<!doctype html>")
    assert run("export", case_id, "--format", "json", "--output", tmp_path / "case.json").stdout == ""
    assert json.loads((tmp_path / "case.json").read_bytes())["id"] == case_id
    assert (tmp_path / "case.json").stat().st_mode & 0o077 == 0
    for arguments, cause in {
        ("export", case_id, "--owner", "bob"): "no such case",
        ("export", case_id, "--output", tmp_path): "cannot be written",
        ("import", tmp_path / "absent.json"): "No such file",
        ("import", EXPORT, "--owner", "bob"): "Nobody is called bob",
    }.items():
        result = run(*arguments)
        assert result.exit_code == 2 and cause in result.stderr
