"""The findings on tools, each with its near misses, and what a report says and hides of episodes."""

import base64
import re
import zlib

import numpy as np
import pytest
from agent_runs import STEPS, answered, breaking, call, write_agent
from support import check, contents, only_run, rows_of, runcard, write, write_run

OF_TOOLS = {"tool-errors", "calls-unanswered", "tool-use-vanished", "tools-unused"}
FALLING = np.where(STEPS <= 20, np.linspace(0.3, 1.2, 40), 0.1)
MALFORMED = '<tool_call>\n{"name": "python", "arguments": {}}}\n</tool_call>'
TALKED_OVER = f"{call()}\nuser\nThanks, I will wait.\nassistant\nDone."


def on_tools(run):
    return {finding["id"]: finding for finding in run["findings"] if finding["id"] in OF_TOOLS}


def logged(tmp_path, **columns):
    noise = 0.01 * np.random.default_rng(0).normal(size=40)
    columns = {key: np.broadcast_to(values, 40) for key, values in columns.items()}
    return only_run(write_run(tmp_path, rows_of(**{"reward": np.linspace(0.3, 0.8, 40) + noise} | columns)))


def page_of(runs, *options):
    outcome = runcard("build", runs, "-o", runs.parent / "out", *options)
    assert outcome.status == 0, outcome.err
    return next((runs.parent / "out").glob("run-*.html")).read_text()


def test_a_broken_tool_explains_the_collapse_and_the_advice_leaves_the_optimiser_alone(tmp_path):
    runs = write_agent(tmp_path / "runs", breaking(), FALLING, kl=np.where(STEPS > 5, 2.0, 0.01))
    summary = check(runs)
    findings = {finding["id"]: finding for finding in summary["runs"][0]["findings"]}
    assert re.match(
        r"`python` has failed [89]\d% of its calls since step 21: check", findings["tool-errors"]["message"]
    )
    assert findings["collapse"]["cause"] == "tool-errors"
    assert "`python` has failed" in summary["lead"]
    assert summary["runs"][0]["completions"]["rose"] == []
    write(runs / "runcard.toml", '[findings]\nmute = ["kl-runaway", "kl-spike"]')
    advice = page_of(runs).partition("How the model used its tools</h2>")[0]
    assert "Check the environment" in advice and not re.search(
        r"(aise|ower) <code>(beta|learning_rate)", advice
    )


def test_errors_that_blame_the_call_explain_nothing(tmp_path):
    run = only_run(write_agent(tmp_path, breaking("SyntaxError: invalid syntax"), FALLING))
    assert "environment" not in on_tools(run)["tool-errors"]["message"]
    assert [finding["cause"] for finding in run["findings"] if finding["id"] == "collapse"] == [None]


def test_an_outage_that_passed_is_a_warning(tmp_path):
    finding = on_tools(only_run(write_agent(tmp_path, breaking(last=28))))["tool-errors"]
    assert (finding["severity"], finding["steps"]) == ("warning", [[21, 28]])


@pytest.mark.parametrize(
    ("rule", "episode", "said"),
    [
        ("tool-errors", breaking(first=0), "from the start"),
        ("calls-unanswered", lambda *_: TALKED_OVER, "None of the 320 calls"),
        ("calls-unanswered", lambda _, luck: MALFORMED if luck < 0.4 else answered("7"), "is malformed"),
        ("tool-use-vanished", lambda step, _: answered("7") if step < 20 else "7", "around step 20"),
        ("tools-unused", lambda _, luck: f"It is {luck:.2f}", "never used its tools"),
    ],
)
def test_a_fault_in_the_episodes_is_found(tmp_path, rule, episode, said):
    found = on_tools(only_run(write_agent(tmp_path, episode)))
    assert list(found) == [rule] and said in found[rule]["message"]


NEAR_MISSES = {
    "it learns to call": breaking(first=0, last=15),
    "a third fail throughout": lambda _, luck: answered("Error: no such order" if luck < 0.35 else "7"),
    "one bad step": breaking(last=21),
    "it learns the format": lambda step, luck: MALFORMED if luck > step / 25 else answered("7"),
    "the call is the answer": lambda *_: call(),
    "the last call submits": lambda *_: answered("7", answer=call("submit")),
    "the limit cuts the last call": lambda *_: answered("7", answer=call(code="print(1)")[:-22]),
    "fewer calls": lambda step, _: answered(
        "7", answer=answered("7", answer=answered("7")) if step < 20 else "7"
    ),
    "it finds its tools late": lambda step, luck: answered("7") if step > 36 and luck < 0.5 else "7",
}


@pytest.mark.parametrize("episode", NEAR_MISSES.values(), ids=NEAR_MISSES)
def test_a_near_miss_in_the_episodes_passes(tmp_path, episode):
    assert on_tools(only_run(write_agent(tmp_path, episode))) == {}


def test_calls_that_the_trainer_never_parsed_explain_its_zero(tmp_path):
    found = on_tools(only_run(write_agent(tmp_path, lambda *_: call(), tools__call_frequency=0 * STEPS)))
    assert list(found) == ["calls-unanswered"] and "parsed none" in found["calls-unanswered"]["message"]


def then(before, after):
    return np.where(STEPS <= 20, before, after)


@pytest.mark.parametrize(
    ("rules", "columns"),
    [
        (["tool-errors"], {"tools__call_frequency": 2, "tools__failure_frequency": then(0.05, 0.8)}),
        (["tool-errors"], {"tools__call_frequency": 2, "tools__failure_frequency": then(0.45, 0.98)}),
        ([], {"tools__call_frequency": 2, "tools__failure_frequency": then(0.05, 0.3)}),
        (["tool-use-vanished"], {"tools__call_frequency": then(2, 0.02)}),
        (["tool-use-vanished"], {"num_turns__mean": then(4, 2), "num_turns__min": 2}),
        (["tool-use-vanished"], {"env__all__turns_per_episode": then(3, 1)}),
        ([], {"tools__call_frequency": then(4, 1)}),
        # Two turns of the model are one round with a tool, unlike verl's two.
        ([], {"num_turns__mean": then(4, 2), "num_turns__min": 1}),
        ([], {"timing_s__agent_loop__tool_calls__mean": then(4, 0)}),
        (["tools-unused"], {"tools__call_frequency": 0, "tools__failure_frequency": 0}),
        # verl logs this for every run without tools.
        ([], {"num_turns__mean": 2, "num_turns__min": 2}),
    ],
)
def test_the_log_alone_shows_a_fault_or_passes(tmp_path, rules, columns):
    assert list(on_tools(logged(tmp_path, **columns))) == rules


def test_a_run_without_tools_hears_nothing_of_them(tmp_path):
    run = logged(tmp_path)
    assert run["tools"] is None and OF_TOOLS.isdisjoint([*run["passed"], *run["not_checked"]])


def test_a_result_that_loops_is_neither_the_models_loop_nor_its_length(tmp_path):
    run = only_run(write_agent(tmp_path, lambda step, _: answered("row " * 500 if step > 20 else "7")))
    assert run["metrics"]["text/loops"]["max"] == 0 and run["metrics"]["text/characters"]["max"] < 100


def everything_in(folder):
    """With what is packed for the viewer."""
    texts = [content.decode(errors="replace") for content in contents(folder).values()]
    for pack in re.findall(r'runcardPack\("samples-[^"]*", "([^"]+)"', " ".join(texts)):
        texts.append(zlib.decompress(base64.b64decode(pack)).decode())
    return " ".join(texts)


def test_a_secret_in_a_result_is_masked_even_where_the_text_is_cut(tmp_path):
    token = "hf_" + "aB3dE6gH9j" * 4
    runs = write_agent(tmp_path / "runs", breaking(f"Error: {'the gate is shut, ' * 5}with key {token}"))
    page_of(runs)
    shown = everything_in(tmp_path / "out")
    assert "Result of python" in shown and "[masked]" in shown and token[:8] not in shown


def test_an_anonymous_report_keeps_the_finding_and_names_no_tool(tmp_path):
    runs = write_agent(tmp_path / "runs", breaking("Error: zebulon is down", "acme_search"))
    assert "tool 1</code> has failed" in page_of(runs, "--anonymize")
    assert not re.search("acme|zebulon", everything_in(tmp_path / "out"))
