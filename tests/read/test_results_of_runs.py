"""Results in a table of runs, in a run's summary, or printed under headings that no list knows."""

import json

import pytest
from support import check, runcard, write


@pytest.fixture
def scores(tmp_path):
    def read(files):
        files = {"eval/gsm8k.json": {"model": "anchor", "accuracy": 0.5, "total": 10}, **files}
        for name, content in files.items():
            write(tmp_path / "project" / name, content if isinstance(content, str) else json.dumps(content))
        found = check(tmp_path / "project")["benchmarks"]
        return [score for score in found if score["counted"] and score["model"] != "anchor"]

    return read


def cells(scores, *fields):
    return {tuple(score[field] for field in fields) for score in scores}


def test_rows_are_named_by_the_settings_that_differ(scores):
    table = (
        "lambda,layers,ndcg@10,novelty,hits@10,seconds\n0,2,0.213,0.127,41,0.512\n1,2,0.245,0.318,52,0.734\n"
    )
    assert cells(scores({"sweep.csv": table}), "model", "metric", "value") == {
        ("lambda=0", "ndcg@10", 0.213),
        ("lambda=0", "novelty", 0.127),
        ("lambda=1", "ndcg@10", 0.245),
        ("lambda=1", "novelty", 0.318),
    }


def test_a_training_loss_beside_a_score_is_none(scores):
    table = "experiment,lr,BLEU,train_loss\nshort,0.001,0.41,0.912\nlong,0.002,0.45,0.734\n"
    assert cells(scores({"results.csv": table}), "model", "metric") == {("short", "bleu"), ("long", "bleu")}


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("data/sweep.csv", "lambda,ndcg@10\n0,0.213\n1,0.245\n"),
        ("results.csv", "lr,loss,accuracy\n0.003,0.9,0.51\n0.002,0.8,0.62\n0.001,0.7,0.73\n"),
        ("results/timing.csv", "model,seconds,memory_gb\nsmall,0.213,0.512\nlarge,0.456,0.934\n"),
    ],
)
def test_tables_that_compare_no_runs(scores, name, table):
    assert scores({name: table}) == []


def test_summaries_count_if_they_are_held_out(scores):
    files = {
        "runs/a/results.json": {"train_loss": 0.3, "eval_metrics": {"eval_f1": 0.8, "eval_loss": 0.4}},
        "runs/b/metrics.json": {"split": "test", "summary": {"mean_nll": 1.5}},
        "runs/c/metrics.json": {"loss": 0.3, "accuracy": 0.9},
    }
    assert cells(scores(files), "metric", "value") == {("f1", 0.8), ("mean_nll", 1.5)}


def test_summaries_of_seeds_all_count(scores):
    files = {
        f"runs/wide-{seed}/metrics.json": {"method": "wide", "seed": seed, "test_nll": seed / 10}
        for seed in (11, 12)
    }
    assert cells(scores(files), "value") == {(1.1,), (1.2,)}


def test_models_compared_in_a_wandb_summary(scores):
    summary = {"sft/exact_match": 0.8, "sft+dpo/exact_match": 0.7, "_step": 1, "_wandb": {"runtime": 0}}
    found = scores({"wandb/run-1/files/wandb-summary.json": summary})
    assert cells(found, "model", "value") == {("sft", 0.8), ("sft+dpo", 0.7)}


def test_a_printed_table_of_models_in_another_language(scores):
    table = "Modell  rouge1\nAnfang  0.41\nmit SFT  0.45\nmit DPO  0.47\n"
    assert cells(scores({"job.log": table}), "value") == {(0.41,), (0.45,), (0.47,)}


def test_a_result_under_the_progress_of_its_evaluation(scores):
    rule = "=" * 20
    lines = [rule, "PRUEBA SVAMP TEST", rule, "[40/80] pass@1 parcial: 0.30", "[80/80] pass@1 parcial: 0.25"]
    lines += ["", rule, "RESULTADO \u2014 pass@1 : 0.2500", "Aciertos : 20/80", rule, ""]
    assert cells(scores({"job.log": "\n".join(lines)}), "benchmark", "value", "n") == {("svamp", 0.25, 80)}


def test_a_held_out_loss_counts_where_nothing_else_was_measured(scores):
    files = {"runs/a/result.json": {"matrix_lr": 0.02, "val_loss": 4.5, "best_val_loss": 4.4}}
    assert cells(scores(files), "metric", "value") == {("loss", 4.5)}


def test_to_describe_only_ignored_files_is_an_error(tmp_path):
    write(tmp_path / "old/gsm8k.json", '{"model": "a", "accuracy": 0.5, "total": 10}')
    write(
        tmp_path / "runcard.toml",
        '[benchmarks]\nignore = ["old/*"]\n[benchmarks.files."old/*.json"]\nstep = 1\n',
    )
    assert "`ignore` leaves out all" in runcard("check", tmp_path).err


@pytest.mark.parametrize("pattern", ["svamp", "small", "eval/svamp.json", "typo"])
def test_to_ignore_nothing_is_an_error(tmp_path, pattern):
    write(tmp_path / "eval/gsm8k.json", '{"model": "large", "accuracy": 0.5, "total": 10}')
    write(tmp_path / "eval/svamp.json", '{"model": "small", "accuracy": 0.5, "total": 10}')
    write(tmp_path / "runcard.toml", f'[benchmarks]\nignore = ["{pattern}"]\n')
    assert (f"matches '{pattern}'" in runcard("check", tmp_path).err) == (pattern == "typo")
