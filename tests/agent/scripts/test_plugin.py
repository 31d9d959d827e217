import subprocess
import sys

GOOD = "scenario: Should I sell my car?\nexpect: {calls: 0}\n"


def run_pytest(*arguments):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--continue-on-collection-errors"]
    return subprocess.run([*command, *arguments], capture_output=True, text=True).stdout


def test_another_project_gets_the_fixture_and_its_scripts_as_tests(write):
    write("[pytest]\nconfidence_scripts = talks/* *.confidence.yaml\nconfidence_strict = true", "pytest.ini")
    write(GOOD, "talks/deep/good.yaml")
    write(GOOD.replace("0", "5"), "wrong.confidence.yaml")
    write(GOOD.replace("calls", "cals"), "talks/typo.yaml")
    write("scenario: Should I sell my car?\nturns: [{do: restore}]", "talks/refused.yaml")
    write("def test_it(conversation):\n    assert conversation.ask('Why?').turn == 1", "test_own.py")
    output = run_pytest()
    assert "2 failed, 2 passed, 1 error" in output
    assert "wrong.confidence.yaml:2: turn 0: calls\n  expected: count 5" in output
    assert "typo.yaml:2: 'cals' is not a key here. Did you mean 'calls'?" in output
    assert "refused under --strict (no_target)" in output


def test_a_project_that_does_not_use_it_pays_nothing(write):
    write(GOOD, "test_other.yaml")
    write("{not json", "package.json")
    heavy = "{'agent.service', 'engine', 'langgraph', 'onnxruntime', 'ruamel'}"
    write(f"import sys\ndef test_it():\n    assert not {heavy} & sys.modules.keys()", "test_own.py")
    assert run_pytest().splitlines()[-1].startswith("1 passed")
