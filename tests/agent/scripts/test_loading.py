import json
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from agent.errors import BadInput
from agent.scripts.format import json_schema
from agent.scripts.loading import load, load_all
from engine.steps import Say

ROOT = Path(__file__).parents[3]
OPENING = "scenario: Should I sell my car?\n"
TURNS = OPENING + "turns:\n"


def steps(name):
    return [turn.step for turn in load(Path(name))[0].content.turns]


def fault(name):
    with pytest.raises(BadInput) as raised:
        load(Path(name))
    return raised.value.message


@pytest.mark.parametrize(
    "words", ["no", "Yes", "true", "12", "1:30", "1.50", "007", "1e3", "0x1F", "null", "2026-02-30", "=", "<<"]
)
def test_whatever_follows_say_is_text_as_typed(write, words):
    assert steps(write(f"{TURNS}  - say: {words}\n")) == [Say(say=words)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_work_as_editors_save_them(write, encoding, newline):
    text = f"---\n{TURNS}- say: |\n    £5, café\n    and more\n".replace("\n", newline)
    assert steps(write(text.encode(encoding))) == [Say(say="£5, café\nand more\n")]


@pytest.mark.parametrize("layout", [{}, {"indent": "\t"}, {"separators": (",", ":")}, {"ensure_ascii": False}])
def test_json_keeps_every_character(write, layout):
    words = 'Yes 😀 "quoted" a/b \\ # not a comment\nnext: line'
    script = {"$schema": "x", "scenario": "Hi", "turns": [{"say": words}, {"say": 12}]}
    assert steps(write(json.dumps(script, **layout).encode(), "s.json")) == [Say(say=words), Say(say="12")]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("scenaro: Hi\n", 1, "Did you mean 'scenario'?"),
        (TURNS + "  - sya: Hi\n", 3, "Did you mean 'say'?"),
        (TURNS + "  - say: Hi\n    expect:\n      behavior: pause\n", 5, "Did you mean 'behaviour'?"),
        (TURNS + "  - say: Hi\n    expect:\n      not:\n        comitment: firm\n", 6, "Did you mean 'commitment'?"),
        (TURNS + "  - say: Hi\n    expect: {not_reply: x}\n", 4, "Did you mean 'not: {reply: ...}'?"),
        (TURNS + "  - say: Hi\n    expect: {not: {behaviour: puase}}\n", 4, "Did you mean 'pause'?"),
        (TURNS + "  - say: Hi\n    expect:\n      findings:\n        quote: a\n        knd: b\n", 7, "mean 'kind'?"),
        (TURNS + "  - say: Hi\n    expect: {refusals: [unknown_spam]}\n", 4, "Did you mean 'unknown_span'?"),
        (TURNS + "  - say: Hi\n    model_reply: {span: []}\n", 4, "Did you mean 'spans'?"),
        (TURNS + "  - say: Hi\n    commitment: firm\n", 4, "Indent it under 'expect'"),
        (TURNS + "  - say: Hi\n    expect:\n", 4, "'expect' has no value"),
        (TURNS + "  - say: Hi\n    expect: {}\n", 4, "it is empty"),
        (TURNS + "  - say: Hi\n    expect:\n      behaviour:\n", 5, "'behaviour' has no value"),
        (TURNS + "  - say: Hi\n    expect: {reply: []}\n", 4, "it is empty"),
        (TURNS + "  - say: Hi\n    expect: {reply: ' '}\n", 4, "it is empty"),
        (TURNS + "  - say: Hi\n    expect: {calls: few}\n", 4, "whole number"),
        (TURNS + "  - say: Hi\n    expect: {calls: {at_least: 2, at_most: 1}}\n", 4, "more than at_most"),
        (TURNS + "  - say: Hi\n    say: Again\n", 4, "'say' is given twice"),
        (TURNS + "  - say: Hi\n    do: done\n", 3, "exactly one of say, ask, do and attach"),
        (TURNS + "  - say: Hi\n    text: x\n", 4, "goes only with 'do'"),
        (TURNS + "  - do: correct\n", 3, "needs the new wording"),
        (TURNS + "  - do: dnoe\n", 3, "Did you mean 'done'?"),
        (TURNS + "  - say: ' '\n", 3, "empty"),
        (TURNS + f"  - say: {'a' * 20_001}\n", 3, "limit is 20,000"),
        (TURNS + "  - say: [sighs]\n", 3, "Put quotes round it"),
        (TURNS + "  - say: !important point\n", 3, "starts with '!'"),
        (TURNS + "  - say: Here: it is\n", 3, "put quotes round text"),
        (TURNS + "  - Hello\n", 3, "keys with values"),
        (OPENING + "---\n" + OPENING, 2, "another document"),
        (OPENING + "max_updates: -1\n", 2, "greater than or equal to 0"),
        ("turns: []\n", 1, "'scenario' is missing"),
        ("", 1, "A script starts with"),
        ("opening: Hi\ncruxes:\n  - topic: Why?\n    replly: No.\n", 4, "Did you mean 'reply'?"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_fault_names_its_line_and_its_cure(write, text, line, message):
    found = fault(write(text))
    assert found.startswith(f"script.yaml:{line}: ")
    assert message in found


BOMB = "a0: &a0 [[], []]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 15))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ((OPENING + "#" * 1_000_000).encode(), "limit of 1 MB"),
        (BOMB.encode(), "too large"),
        (b"turns: &a [*a]", "too large"),
        (b"- " * 5000, "too deeply"),
        ("scenario: £5 or not?".encode("cp1252"), "Save the file as UTF-8"),
        (b"scenario: a\x00b", "control code U+0000"),
        (b'scenario: "\\UFFFFFFFF"', "escape"),
        (b'scenario: "Hi \\ud83d"', "broken character"),
    ],
    ids=["large", "bomb", "loop", "deep", "cp1252", "binary", "escape", "surrogate"],
)
def test_a_file_that_cannot_be_read_is_refused(write, content, message):
    assert message in fault(write(content))


def test_an_alias_may_repeat_an_expectation(write):
    (loaded,) = load(Path(write(TURNS + "  - {say: A, expect: &same {calls: 0}}\n  - {say: B, expect: *same}\n")))
    assert [turn.expect.calls.count for turn in loaded.content.turns] == [0, 0]


def test_a_folder_is_searched_in_order_without_its_hidden_files(write):
    for name in ("all/b.YML", "all/a/deep.yaml", "all/.hidden/x.yaml", "all/._b.yaml", "all/notes.txt"):
        write(OPENING, name)
    found = load_all([Path("all"), Path("all/b.YML")])
    assert [loaded.path.name for loaded in found] == ["deep.yaml", "b.YML"]


def test_the_published_schema_is_current_and_agrees_with_the_loader():
    published = json.loads((ROOT / "docs" / "script.schema.json").read_text(encoding="utf-8"))
    assert published == json_schema(), "Run: confidence schema > docs/script.schema.json"
    jsonschema.Draft202012Validator.check_schema(published)
    editor = jsonschema.Draft202012Validator(published)
    for path in (ROOT / "examples").rglob("*.yaml"):
        editor.validate(YAML(typ="safe").load(path))
    editor.validate({"scenario": "Hi", "turns": [{"say": 12}, {"say": False, "expect": {"refusals": []}}]})
    for turn in ({"sya": "Hi"}, {"say": "Hi", "do": "done"}, {"say": "Hi", "expect": {"not": {"move": "x"}}}):
        assert not editor.is_valid({"scenario": "Hi", "turns": [turn]})


def test_two_dossiers_cannot_share_an_id(write):
    line = json.dumps({"id": "a", "opening": "Hi", "cruxes": [{"topic": "Why?", "reply": "Money."}]})
    assert "people.jsonl:2: An earlier line has the id 'a'" in fault(write(f"{line}\n{line}\n", "people.jsonl"))
