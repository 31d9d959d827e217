from pathlib import Path
from xml.etree import ElementTree

import pytest

from agent.embed import Agent
from engine.turn_record import TurnRecord

THREE = """
    scenario: Should I sell my car?
    turns:
      - say: It is worth 4,000.
      - say: The repair costs 900.
      - say: I drive it every day.
    """
WRONG = """
    scenario: Should I sell my car?
    turns:
      - say: It is worth 4,000.
        expect:
          status: investigating
          calls: 3
      - say: The repair costs 900.
    """
REFUSED = """
    scenario: Should I sell my car?
    turns:
      - say: It is worth 4,000.
        model_reply: {spans: [{span: 9, commitment: firm}]}
      - say: The repair costs 900.
    """


def test_the_counts_are_the_requests_that_the_server_saw(write, run, provider):
    result = run(write(THREE + "  - do: summarise\n"), *provider.flags, "--json")
    calls = [record["calls"]["model"] for record in result.records]
    assert result.exit_code == 0
    assert sum(calls) == len(provider.requests) >= 5
    assert calls[-1] == 1
    assert f"1 start, 4 updates, {len(provider.requests)} model calls, 0 refusals." in result.stderr


@pytest.mark.parametrize("fault", [500, 429, "dropped", "rubbish", "slow"])
def test_a_turn_that_errors_is_not_retried_and_nothing_follows_it(write, run, provider, fault):
    provider.fault = fault
    result = run(write(THREE), *provider.flags, "--model-timeout", 0.5 if fault == "slow" else 60, "--json")
    assert (result.exit_code, len(provider.requests)) == (1, 1)
    assert [bool(record["error"]) for record in result.records] == [True]
    assert "1 start, 0 updates, 1 model call," in result.stderr
    assert "3 not sent" in result.stderr


def test_an_error_stops_its_own_script_and_no_other(write, run):
    write(REFUSED.replace("spans: [{span: 9, commitment: firm}]", "raw: Sure!"), "all/a.yaml")
    write(THREE, "all/b.yaml")
    result = run("all", "--json")
    assert result.exit_code == 1
    assert [record["script"] for record in result.records] == ["a.yaml"] * 2 + ["b.yaml"] * 4
    assert "a.yaml:3: turn 1: malformed_reply in interpret_answer" in result.stderr


def test_json_output_is_turn_records_and_nothing_else(write, run):
    result = run(write(WRONG), "--json")
    assert [record.pop("script") for record in result.records] == ["script.yaml"] * 3
    assert [TurnRecord.model_validate(record).turn for record in result.records] == [0, 1, 2]


def test_a_failure_shows_its_line_both_values_and_the_transcript_so_far(write, run):
    result = run(write(WRONG), "--quiet")
    assert result.exit_code == 1
    assert "script.yaml:6: turn 1: calls\n  expected: count 3\n  actual:   0\nTranscript so far:" in result.stdout
    assert "It is worth 4,000." in result.stdout
    assert "The repair costs" not in result.stdout


def test_a_turn_prints_its_reading_its_change_and_the_graph(write, run):
    turn = run(write(THREE)).stdout.partition(" 1 say")[2].partition(" 2 say")[0]
    before, _, graph = turn.partition("   graph ")
    assert "   reading   answer, " in before
    assert "+ f2 " in before.partition("   change ")[2]
    assert "Should I sell my car?" in graph
    assert "It is worth 4,000." in graph


def test_a_refusal_is_reported_and_counted_and_only_strict_stops_at_it(write, run):
    lenient, strict = run(write(REFUSED), "--json"), run("script.yaml", "--json", "--strict")
    assert (lenient.exit_code, len(lenient.records)) == (0, 3)
    assert (strict.exit_code, len(strict.records)) == (1, 2)
    for result in (lenient, strict):
        assert '"span": 9' in result.stderr
        assert "1 answered by a script or recording, 1 refusal." in result.stderr
        assert "guards 1 of" in result.stderr


def test_strict_allows_a_refusal_that_the_script_names(write, run):
    assert (
        run(write(REFUSED.replace("}]}", "}]}\n        expect: {refusals: unknown_span}")), "--strict").exit_code == 0
    )


def test_a_supplied_reply_replaces_the_model_for_that_turn_alone(write, run, provider):
    run(write(REFUSED), *provider.flags)
    assert len(provider.requests) == 2


def test_a_supplied_wording_is_judged_in_narrow_mode(write, run):
    script = "scenario: Should I sell my car?\nmodel_reply: {wording: 'Is it worth 7,250 to Gerald?'}"
    (record,) = run(write(script), "--json").records
    assert record["diagnostics"]["mode"] == "narrow"
    assert [refusal["code"] for refusal in record["refusals"]] == ["invented_detail"]


def test_a_supplied_reply_that_nothing_asked_for_fails(write, run):
    result = run(write(REFUSED.replace("say: It is worth 4,000.", "do: done")))
    assert result.exit_code == 1
    assert "no call that takes model_reply's spans" in result.stdout


@pytest.mark.parametrize(("own", "flags", "sent"), [(2, (), 2), (0, (), 0), (2, ("--max-updates", 1), 1), (9, (), 3)])
def test_max_updates_bounds_the_turns_sent(write, run, own, flags, sent):
    result = run(write(f"{THREE}max_updates: {own}"), "--json", *flags)
    assert (result.exit_code, len(result.records)) == (0, sent + 1)


def test_an_expectation_beyond_the_bound_has_not_held(write, run):
    result = run(write(WRONG), "--max-updates", 0)
    assert result.exit_code == 1
    assert "script.yaml:3: turn 1: never checked" in result.stdout


def test_one_bad_script_means_that_nothing_is_sent(write, run, provider):
    write(THREE, "all/a.yaml")
    write(THREE + "expect: {not: {rule: defualt}}", "all/b.yaml")
    result = run("all", *provider.flags, "--json")
    assert (result.exit_code, result.stdout, provider.requests) == (2, "", [])
    assert "b.yaml:6: There is no rule 'defualt'. Did you mean 'default'?" in result.stderr


def test_repeat_makes_every_declared_run_and_one_failure_fails_it(write, run, provider):
    good = provider.reply
    provider.reply = lambda body: "rubbish" if len(provider.requests) == 2 else good(body)
    result = run(write("scenario: Should I sell my car?"), *provider.flags, "--repeat", 3, "--json")
    assert (result.exit_code, len(provider.requests)) == (1, 3)
    assert [record["run"] for record in result.records] == [1, 2, 3]
    assert result.stderr.startswith("3 runs: 1 script, 3 times.")
    assert "turn 0: held 2/3, alike 2/3" in result.stderr
    assert "1 × error malformed_reply" in result.stderr


def test_runs_stay_out_of_the_users_cases_unless_kept(write, run, home):
    run(write(THREE))
    assert not home.exists()
    kept = run("script.yaml", "--keep", "--json").records[0]["case_id"]
    with Agent.open(model="none") as agent:
        assert len(agent.conversation(kept).records) == 4


def test_junit_tells_passes_failures_and_errors_apart(write, run):
    write('scenario: "Should I sell my <car> & \\e[31m van?"', "all/a.yaml")
    write(WRONG, "all/b.yaml")
    write("scenario: Should I sell my car?\nmodel_reply: {raw: Sure!}", "all/c.yaml")
    assert "\x1b" not in run("all", "--junit", "out/report.xml").stdout
    suite = ElementTree.parse("out/report.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert "<car> & \\x1b[31m" in suite.findtext("testcase/system-out")
    assert "b.yaml:6" in suite.findtext("testcase/failure")


@pytest.mark.parametrize(
    "flags", [("--junit", "script.yaml"), ("--junit", "."), ("--junit", "script.yaml/x"), ("--record", "other.yaml")]
)
def test_an_output_that_cannot_work_is_refused_first(write, run, flags):
    write(THREE, "other.yaml")
    result = run(write(THREE), *flags)
    assert (result.exit_code, result.stdout) == (2, "")
    assert Path("script.yaml").read_text() == Path("other.yaml").read_text()


def test_coverage_lists_what_was_and_was_not_reached(write, run):
    output = run(write("scenario: Should I sell my car?"), "--coverage", "--policy", "baseline").stdout
    assert "Coverage: behaviours 1 of 5, rules 1 of " in output
    assert "Guards reached: none.\n  Not reached: unknown_span, " in output


def test_scripts_played_side_by_side_give_what_each_gives_alone_and_in_order(write, run):
    names = [write(THREE if n % 2 else "scenario: Should I sell my van?", f"all/{n}.yaml") for n in range(6)]

    def turns(*paths):
        return run(*paths).stdout.partition("\nCoverage")[0]

    assert turns("all") == "".join(map(turns, names))
