"""What cells, rows and keys mean: how a score was measured, its scale, and what is left out."""

import json

import pytest
from support import check, runcard, write

from runcard.read.scores.own.values import figure_of


@pytest.fixture
def project(tmp_path):
    return tmp_path / "project"


def summary(folder, files):
    for name, content in files.items():
        write(folder / name, content if isinstance(content, str) else json.dumps(content))
    return check(folder)


def found(summary, *fields):
    return {tuple(score[field] for field in fields) for score in summary["benchmarks"] if score["counted"]}


def decisions(summary, question):
    return {d["subject"]: d for d in summary["decisions"] if d["question"] == question}


@pytest.mark.parametrize(
    ("cell", "value", "count"),
    [
        ("56.7†", 56.7, None),
        ("31.0 (+6.0)", 31, None),
        ("31.0% (↓2.5)", 31, None),
        ("30/120", 0.25, 120),
        ("25.0% (30/120)", 0.25, 120),
        ("30/120 (25%)", 0.25, 120),
    ],
)
def test_cells_with_marks(cell, value, count):
    figure = figure_of(cell)
    assert (figure.value, figure.count) == (value, count)


@pytest.mark.parametrize("cell", ["3/0", "12/5", "2026/03/05", "7b (+lora)"])
def test_cells_that_are_no_figures(cell):
    assert figure_of(cell) is None


@pytest.mark.parametrize("column", ["prompt", "prompt_type", "harness"])
def test_rows_are_compared_only_with_those_measured_alike(project, column):
    rows = (
        "base,gsm8k,cot,0.6,500\nbase,gsm8k,plain,0.2,500\nours,gsm8k,plain,0.3,500\nours,gsm8k,cot,0.55,500"
    )
    result = summary(project, {"scores.csv": f"model,benchmark,{column},accuracy,total\n{rows}\n"})
    assert sorted(round(gap["difference"], 2) for gap in result["benchmark_comparisons"]) == [-0.05, 0.1]


def test_the_latest_date_counts(project):
    table = "model,benchmark,accuracy,date\nours,gsm8k,0.5,2026-10-01\nours,gsm8k,0.2,2026-9-30\n"
    assert found(summary(project, {"scores.csv": table}), "value") == {(0.5,)}


def test_cells_and_rows_that_are_left_out_are_listed(project):
    rows = "base,gsm8k,accuracy,0.5\nours,gsm8k,accuracy,OOM\nours,mmlu,accuracy,-\nours,mmlu,zing,0.2\n"
    result = summary(project, {"scores.csv": "model,benchmark,metric,value\n" + rows})
    assert "one cell with no plain number and one row of an unknown metric" in str(result["unused"])


def test_items_with_no_mark_are_counted_and_shown(project, tmp_path):
    rows = "".join(f"q{at},x,{['true', 'false', 'true', ''][at % 4]}\n" for at in range(40))
    result = summary(project, {"evals/ours_gsm8k.csv": "question,prediction,correct\n" + rows})
    (score,) = result["benchmarks"]
    assert (score["n"], score["unmarked"], score["protocol"]) == (30, 10, {})
    runcard("build", project, "-o", tmp_path / "site")
    assert "10 unmarked" in (tmp_path / "site/index.html").read_text()


def test_a_count_under_another_name_is_inferred_if_the_shares_fit(project):
    table = "model,n_hands,win_rate\nfits,40,0.325\nunfit,40,0.31\n"
    result = summary(project, {"eval_results.csv": table})
    assert found(result, "model", "n", "n_is_inferred") == {("fits", 40, True), ("unfit", None, False)}


@pytest.mark.parametrize("column", ["mt_bench", "judged"])
def test_a_rating_does_not_turn_its_neighbours_into_percent(project, tmp_path, column):
    summary(project, {"scores.csv": f"model,gsm8k,{column}\nbase,0.41,6.52\nours,0.57,6.61\n"})
    runcard("build", project, "-o", tmp_path / "site")
    assert "57.0" in (tmp_path / "site/index.html").read_text()


SMALL = {
    "base/aime24.json": {"model": "base", "dataset": "aime24", "accuracy": 0.83, "total": 120},
    "ours/aime24.json": {"model": "ours", "dataset": "aime24", "accuracy": 12.5, "total": 120},
}


def test_a_small_percentage_is_told_by_other_files(project):
    result = summary(project, SMALL)
    decision = decisions(result, "scale")["aime24 accuracy"]
    assert (decision["answer"], decision["certainty"]) == ("percent", "guessed")
    assert result["benchmark_comparisons"][0]["difference"] == pytest.approx(11.67)
    result = summary(project, {"runcard.toml": decision["fix"].replace("percent", "share")})
    assert result["benchmark_comparisons"][0]["difference"] == pytest.approx(-70.5)


def test_a_share_that_its_count_proves_stays_one(project):
    files = SMALL | {"base/aime24.json": SMALL["base/aime24.json"] | {"accuracy": 0.125}}
    assert summary(project, files)["benchmark_comparisons"][0]["difference"] == pytest.approx(0)


def test_the_direction_of_an_attack_rate_stays_open_until_it_is_declared(project):
    rows = "base,redteam,attack_success_rate,0.1,400\nours,redteam,attack_success_rate,0.4,400\n"
    result = summary(project, {"scores.csv": "model,benchmark,metric,value,n\n" + rows})
    decision = decisions(result, "direction")["redteam attack_success_rate"]
    assert decision["certainty"] == "open"
    result = summary(project, {"runcard.toml": decision["fix"].replace("higher", "lower")})
    assert decisions(result, "direction")["redteam attack_success_rate"]["answer"] == "lower"


def nested(value):
    return {"sql_accuracy": {"all": value, "easy": 0.9}, "status_counts": {"correct": 7, "wrong": 93}}


def test_nested_metrics_and_tallies(project):
    document = {
        "benchmark": "spider",
        "n_examples": 100,
        "models": {"base": nested(0.3), "ours": nested(0.5)},
    }
    assert found(summary(project, {"results.json": document}), "model", "benchmark", "value") == {
        ("base", "spider", 0.3),
        ("ours", "spider", 0.5),
        ("base", "spider/easy", 0.9),
        ("ours", "spider/easy", 0.9),
    }


def test_a_tally_is_no_model(project):
    document = {"dataset": "gsm8k", "total": 100, "status_counts": {"correct": 40, "wrong": 60}}
    files = SMALL | {"results/errors.json": document}
    assert found(summary(project, files), "model") == {("base",), ("ours",)}


def test_numbered_items_that_hold_a_metric(project):
    problems = [{"id": at, "pass@1": float(at < 5)} for at in range(20)]
    document = {"step": 10, "pass_at_k": {"1": 0.25, "4": 0.4}, "problems": problems}
    result = summary(project, {"results/gsm8k.json": document})
    assert found(result, "metric", "value", "n") == {("pass@1", 0.25, 20), ("pass@4", 0.4, None)}


def test_k_stands_once_at_the_top(project):
    items = [{"question": f"q{at}", "n_correct": at % 5} for at in range(20)]
    (score,) = summary(project, {"results/gsm8k.json": {"k": 8, "items": items}})["benchmarks"]
    assert (score["value"], score["n"], score["protocol"]) == (0.25, 20, {"samples": "8"})


HIDDEN = {"out.json": {"stats": {"hit": {"first": 0.4, "second": 0.6}}, "hits": "many"}}


def test_a_nested_key_can_be_named(project):
    settings = '[benchmarks.files."out.json"]\nscore = "stats.hit.second"\n'
    assert found(summary(project, HIDDEN | {"runcard.toml": settings}), "value") == {(0.6,)}


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ('[benchmarks.files."out.json"]\nscore = "stats.hit"', "has no effect"),
        ('[benchmarks.files."out.json"]\nscore = "stats.hit.secnd"', "Did you mean 'stats.hit.second'?"),
        ('[benchmarks.files."x.log"]\nname = "ours"', "has no effect"),
        ('[benchmarks.metrics."aime25 accuracy"]\nscale = "percent"', "aime24 accuracy"),
    ],
)
def test_a_setting_with_no_effect_is_an_error(project, settings, error):
    summary(project, SMALL | HIDDEN | {"x.log": "nothing\n"})
    write(project / "runcard.toml", settings)
    result = runcard("check", project)
    assert error in " ".join(result.err.split())


def test_a_key_that_is_called_after_its_size_is_no_model(project):
    document = {"holdout417": {"n": 417, "correct": 160}, "pilot200": {"n": 200, "correct": 50}}
    assert found(summary(project, {"results/ours.json": document}), "benchmark") == {
        ("holdout417",),
        ("pilot200",),
    }


@pytest.mark.parametrize("right", [{"execution_correct_count": 50}, {"execution_correct_rate": 0.25}])
def test_right_answers_under_a_longer_name_come_before_a_bare_score(project, right):
    document = {"model": "ours", "dataset": "spider", "sample_count": 200, "score": 0.4} | right
    assert ("execution_accuracy", 0.25, 200) in found(
        summary(project, {"results.json": document}), "metric", "value", "n"
    )
