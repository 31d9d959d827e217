import pytest

from agent.errors import BadSetting
from agent.library import load_policy

POLICY = """\
name: ours
assessment: history
rules:
  - name: lost
    behaviour: clarify
    when:
      phase: [orienting]
      resolved: {at_most: 2}
      just_ended: false
  - name: default
    behaviour: continue
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def from_file(content):
        (tmp_path / "ours.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_policy("ours.yaml")

    return from_file


def test_a_teams_policy_loads_by_path_however_it_was_saved(load):
    when = load(POLICY).rules[0].when
    assert (when.phase, when.resolved.at_most, when.just_ended) == (("orienting",), 2, False)
    for encoding in ("utf-8-sig", "utf-16"):
        assert load(POLICY.replace("\n", "\r\n").encode(encoding)) == load(POLICY)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("clarify", "clarfy", "5: 'clarfy' is not a value of 'behaviour'. Did you mean 'clarify'?"),
        ("behaviour: clarify", "behavior: clarify", "5: 'behavior' is not a key here. Did you mean 'behaviour'?"),
        ("[orienting]", "[Orienting]", "7: 'Orienting' is not a value of 'phase'. Did you mean 'orienting'?"),
        ("phase:", "phaze:", "7: 'phaze' is not a key here. Did you mean 'phase'?"),
        ("at_most", "atmost", "8: 'atmost' is not a key here. Did you mean 'at_most'?"),
        ("rules:", "rule:", "3: 'rule' is not a key here. Did you mean 'rules'?"),
        ("history", "weekly", "2: 'weekly' is not a value of 'assessment'. Use one of: snapshot, history."),
        ("      just_ended", "    just_ended", "9: 'just_ended' is not a key here. Put it inside 'when' or 'unless'."),
        ("    behaviour: clarify\n", "", "4: 'behaviour' is missing."),
        ("[orienting]", "orienting", "7: 'phase' takes a list. Put its values in square brackets."),
        ("{at_most: 2}", "2", "8: 'resolved' takes bounds, as in 'resolved: {at_least: 1, at_most: 3}'."),
        ("at_most: 2", "at_most: two", "8: In 'at_most', it must be a whole number."),
        ("[orienting]", "", "7: 'phase' tests nothing. Give it a value, or remove it."),
        ("[orienting]", "[]", "7: 'phase' tests nothing. Give it a value, or remove it."),
        ("at_most: 2", "at_most: 2, at_least: 3", "8: No count can pass 'resolved', since at_most is below at_least."),
        ("name: default", "name: lost", "10: Two rules are called 'lost'."),
        ("name: lost", "name: request:why", "4: A name is one line"),
        ("continue\n", "continue\n    when: {move: [lean]}\n", "10: The last rule must have no 'when' or 'unless'"),
        ("continue\n", "continue\n  - {name: late, behaviour: pause}\n", "10: 'default' has no 'when' or 'unless'"),
        ("continue\n", "continue\n    behaviour: pause\n", "12: 'behaviour' is given twice."),
        ("    behaviour: clarify", "\tbehaviour: clarify", "5: Cannot be read"),
        (POLICY, "", "1: A policy has 'name', 'assessment' and 'rules'."),
    ],
)
def test_a_fault_is_reported_once_with_its_file_and_line(load, old, new, message):
    with pytest.raises(BadSetting) as raised:
        load(POLICY.replace(old, new))
    (line,) = raised.value.message.splitlines()
    assert line.startswith(f"ours.yaml:{message}")


def test_several_faults_are_reported_together(load):
    with pytest.raises(BadSetting, match=r"(?s)ours.yaml:5: .*ours.yaml:11: "):
        load(POLICY.replace("clarify", "ask").replace("continue", "go"))


def test_a_misspelt_shipped_policy_gets_a_suggestion():
    with pytest.raises(BadSetting, match="Did you mean 'baseline'"):
        load_policy("basline")
