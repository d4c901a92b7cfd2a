import re
from dataclasses import replace

import numpy as np
import pytest
from accuracy import alarms, claims_change, finds, shown_findings, study
from faults import FAULTS
from markupsafe import Markup
from support import EXAMPLES, FIXTURES, ROOT, check, learning, only_run, rows_of, runcard, write, write_run
from synthetic import HEALTHY, TRENDLESS, Draft

import runcard as api
from runcard.diagnose.explain import catalogue
from runcard.diagnose.rules import RULES


def ids(run):
    return {finding["id"] for finding in run["findings"]}


@pytest.fixture(scope="module")
def examples():
    return {run["name"]: run for run in check(EXAMPLES)["runs"]}


@pytest.mark.parametrize(
    ("name", "verdict", "findings", "phrases"),
    [
        (
            "expression",
            "flat",
            "no-progress dead-reward",
            ["0.630 to 0.664", "(0.35)", "0.0005", "Two of its four"],
        ),
        (
            "ocr",
            "improved",
            "saturation kl-spike",
            ["nine tenths", "step 297) did no visible harm", "loss is normal"],
        ),
        (
            "tool-use",
            "failed",
            "truncation no-signal dead-reward incomplete",
            ["512 tokens", "2.0M", "200 of 400"],
        ),
        (
            "consensus",
            "inconclusive",
            "dead-reward grad-spike",
            ["ten points", "119 at step 18", "Three of its eight"],
        ),
        (
            "reasoning",
            "improved",
            "collapse kl-runaway grad-spike zero-weight-reward",
            ["from step 145", "0.557 at step 195", "9.44", "reached 100", "about step 275", "1.30 to 1.75"],
        ),
    ],
)
def test_examples(examples, name, verdict, findings, phrases):
    run = examples[name]
    assert (run["verdict"], ids(run)) == (verdict, set(findings.split()))
    assert [phrase for phrase in phrases if phrase not in run["paragraph"]] == []


def test_symptoms_are_told_under_their_cause(examples):
    causes = {finding["id"]: finding["cause"] for finding in examples["tool-use"]["findings"]}
    assert causes == {
        "truncation": None,
        "no-signal": "truncation",
        "dead-reward": "truncation",
        "incomplete": None,
    }


def test_a_missing_metric_is_not_checked_rather_than_passed(examples):
    run = examples["tool-use"]
    assert run["not_checked"]["kl-spike"] == "`kl` is not logged"
    assert "kl-spike" not in run["passed"] and "non-finite" in run["passed"]


@pytest.mark.parametrize(
    ("name", "verdict", "finding"),
    [
        ("healthy", "improved", None),
        ("dead-reward", "improved", "dead-reward"),
        ("short-cap", "failed", "truncation"),
        ("rate-too-low", "flat", "no-progress"),
        ("rate-too-high", "failed", "collapse"),
        ("easy-reward", "improved", "reward-tradeoff"),
    ],
)
def test_faults_caused_in_the_real_trainer(name, verdict, finding):
    run = only_run(FIXTURES / "trl" / name)
    grave = [f["id"] for f in run["findings"] if f["severity"] != "note"]
    assert (run["verdict"], next(iter(grave), None)) == (verdict, finding)


# These need more than curves, and have tests of their own.
BEYOND_CURVES = {"repetition", "degenerate-text", "benchmark-gap", "reward-changed", "calls-unanswered"}


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule not in BEYOND_CURVES])
def test_each_rule_finds_and_places_its_planted_fault(rule):
    assert sum(finds(rule, seed, 200) for seed in range(10)) >= 9


def test_noise_seldom_raises_an_alarm_or_a_trend():
    cases = [(seed, points) for seed in range(15) for points in (10, 50, 300)]
    assert np.mean([alarms(make, *case) for make in HEALTHY.values() for case in cases]) <= 0.02
    assert np.mean([claims_change(make, *case) for make in TRENDLESS.values() for case in cases]) <= 0.05


@pytest.mark.parametrize("fault", ["collapse", "saturation", "reward-tradeoff", "no-progress"])
def test_scale_sign_and_logging_interval_do_not_matter(fault):
    def outcome(change):
        draft = Draft(1, 600)
        FAULTS[fault](draft)
        draft.columns = {key: change(key, values) for key, values in draft.columns.items()}
        draft.points = len(draft.columns["reward"])
        draft.every *= 600 // draft.points
        return study(draft)[1].verdict, {f.id for f in shown_findings(draft) if f.severity != "note"}

    plain = outcome(lambda _, values: values)
    assert fault in plain[1]
    assert (
        outcome(lambda key, v: v * 1e3 - 5e4 * (key != "reward_std") if "reward" in key[:7] else v) == plain
    )
    assert outcome(lambda _, values: values.reshape(-1, 6).mean(axis=1)) == plain


def test_weights_are_claimed_only_where_the_log_determines_them(tmp_path):
    a, b, extra = np.random.default_rng(0).random((3, 30))
    parts = {"rewards__a": a, "rewards__b": b, "rewards__twin": b, "rewards__dead": 0 * a}
    exact = only_run(write_run(tmp_path / "exact", rows_of(reward=0.5 * a + 2 * b, **parts)))
    assert exact["reward_weights"] == {"a": 0.5, "b": None, "twin": None, "dead": None}
    for name, rows in {
        "hidden part": rows_of(reward=a + b + 0.05 * extra, **parts),
        "no rows to spare": rows_of(reward=a + b, **parts)[:3],
    }.items():
        assert set(only_run(write_run(tmp_path / name, rows))["reward_weights"].values()) == {None}


def test_a_loss_of_zero_after_nan_is_no_success(tmp_path):
    run = only_run(write_run(tmp_path, rows_of(loss=[*np.linspace(2, 1, 20), *[0] * 20])))
    assert (run["verdict"], run["findings"][0]["steps"]) == ("failed", [[21, 40]])


def test_a_loss_of_zero_in_a_loop_of_ones_own_is_no_sign_of_nan(tmp_path):
    losses = [*np.linspace(2, 1, 20), *[0] * 20]
    lines = [f"step {step} | loss: {loss:.4f}\n" for step, loss in enumerate(losses, 1)]
    (tmp_path / "a.log").write_text("".join(lines))
    run = only_run(tmp_path)
    assert run["verdict"] != "failed"
    assert "NaN" not in str(run["findings"])


def test_schedule_and_checkpoint_are_inferred(tmp_path):
    steps = np.arange(1, 101)
    rates = 1e-5 * np.where(steps <= 20, steps / 20, (1 + np.cos(np.pi * (steps - 20) / 80)) / 2)
    rows = rows_of(loss=2 - steps / 100, learning_rate=rates)
    rows += [{"step": 25 * (at + 1), "eval_loss": loss} for at, loss in enumerate([1.5, 1.2, 1.4, 1.6])]
    page = api.build(write_run(tmp_path / "a", rows, save_steps=25), tmp_path / "out.html").read_text()
    assert "Warm-up to 1e-5 over about 20 steps, then a cosine decay" in Markup(page).striptags()
    assert "<code>checkpoint-50</code>" in page


@pytest.mark.parametrize(
    ("name", "gate", "status"),
    [("tool-use", "never", 0), ("tool-use", "error", 1), ("ocr", "error", 0), ("ocr", "warning", 1)],
)
def test_check_as_a_gate(name, gate, status):
    outcome = runcard("check", EXAMPLES / name, "--fail-on", gate)
    assert outcome.status == status
    assert re.search(rf"\n{name}: \w+ \(reward .*\n  (error|warning) ", outcome.out)


def test_settings_mute_retune_and_name_the_headline(tmp_path):
    rows = [row | {"kl": 0.3 if row["step"] == 30 else 0.05, "regret": row["reward"]} for row in learning()]
    write_run(tmp_path, rows, max_steps=100)
    assert ids(only_run(tmp_path)) == {"incomplete"}
    write(
        tmp_path / "runcard.toml",
        '[headline]\nmetric = "regret"\ndirection = "lower"\n'
        '[findings]\nmute = ["incomplete"]\n[findings.kl-spike]\nfactor = 4\n',
    )
    run = only_run(tmp_path)
    assert (ids(run), run["headline"], run["verdict"]) == ({"kl-spike"}, "regret", "worsened")


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('titel = "x"', "Did you mean 'title'"),
        ('[findings]\nmute = ["colapse"]', "Did you mean 'collapse'"),
        ("[findings.kl-spike]\nfactr = 1", "Did you mean 'factor'"),
        ('[findings.kl-spike]\nfactor = "big"', "must be a number"),
        ('[headline]\nmetric = "rewrd"', "Did you mean 'reward'"),
        ("title = ", "line 1"),
        ("format = 2", "newer runcard"),
    ],
)
def test_mistakes_in_settings(tmp_path, toml, message):
    write(write_run(tmp_path, learning()) / "runcard.toml", toml + "\n")
    outcome = runcard("check", tmp_path)
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


def test_a_rule_that_raises_costs_only_itself(monkeypatch):
    monkeypatch.setitem(RULES, "collapse", replace(RULES["collapse"], check=lambda *_: 1 / 0))
    assert "The collapse check failed" in runcard("check", EXAMPLES / "ocr").err
    (run,) = check(EXAMPLES / "ocr", broken_rules=True)["runs"]
    assert (run["verdict"], "ZeroDivisionError" in run["not_checked"]["collapse"]) == ("improved", True)


def test_page_command_and_docs_share_one_explanation(tmp_path):
    docs = (ROOT / "docs/findings.md").read_text()
    assert docs.endswith(catalogue()), "Run `make docs`."
    assert runcard("explain", "collapse").out in docs
    assert RULES["saturation"].means in api.build(EXAMPLES / "ocr", tmp_path / "a.html").read_text()
    assert "Did you mean 'collapse'" in runcard("explain", "colapse").err


@pytest.mark.parametrize(
    ("losses", "severity"),
    [
        ([2.5, 2.4, 2.6, 3, 4, 5, 6, 7, 8, 9, 10], "error"),
        ([*np.geomspace(9, 4, 30), *np.linspace(7, 4, 20)], "note"),
    ],
)
def test_a_loss_that_climbs_or_jumps_and_fades(tmp_path, losses, severity):
    (finding,) = only_run(write_run(tmp_path, rows_of(loss=losses)))["findings"]
    assert (finding["id"], finding["severity"]) == ("loss-spike", severity)
