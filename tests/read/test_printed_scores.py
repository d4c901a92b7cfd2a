import gzip
import json

import pytest
from support import check, learning, runcard, write, write_run

from runcard.common.workers import Workers
from runcard.config.settings import ScoreSettings
from runcard.read.scores.printed.reading import read_printed_scores
from runcard.read.scores.recognising import Candidate, Holds

ROWS = "".join(
    f"{{'loss': {2 - step / 20}, 'epoch': {step / 20}, 'step': {step}}}\n" for step in range(1, 21)
)
LM_EVAL = """\
hf (pretrained=org/model,peft=out/a), gen_kwargs: (None), limit: None, num_fewshot: 5, batch_size: 8
|Tasks|Version|     Filter     |n-shot|  Metric   |   |Value |   |Stderr|
|-----|------:|----------------|-----:|-----------|---|-----:|---|-----:|
|gsm8k|      3|flexible-extract|     5|exact_match|↑  |0.3412|±  |0.0131|
|     |       |strict-match    |     5|exact_match|↑  |0.3306|±  |0.0130|
"""


def printed(folder, text, name="eval.log"):
    is_log = ROWS in text or "<progress" in text
    file = Candidate(folder, write(folder / name, text), Holds.UNCERTAIN if is_log else Holds.SCORES)
    with Workers() as workers:
        scores, skipped = read_printed_scores([file], ScoreSettings(), [], workers)
    assert not any("failed" in item.reason for item in skipped), skipped
    return scores


def stream(text):
    return {"output_type": "stream", "name": "stdout", "text": [text]}


def html(text):
    return {"output_type": "display_data", "data": {"text/html": [text]}}


def training(first_loss):
    rows = "".join(f"<tr><td>{step}</td><td>{first_loss / step}</td></tr>" for step in range(1, 13))
    header = "<tr><th>Step</th><th>Training Loss</th></tr>"
    return html(f"<progress value='12' max='12'></progress><table>{header}{rows}</table>")


def notebook(*cells):
    source = ["print('secret: accuracy=0.99 (n=100)')"]
    return json.dumps({"cells": [{"source": source, "outputs": outputs} for outputs in cells]})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Base model: 171/300 correct (57.0%)", [("Base model", "", 0.57, 300)]),
        ("sft: accuracy=0.34 (n=200)", [("sft", "", 0.34, 200)]),
        ("2025-01-02 10:11:12,345 - INFO - GSM8K accuracy: 57.0% (171/300)", [("", "gsm8k", 0.57, 300)]),
        ("2025-01-02 10:11:12 - __main__ - INFO - ✅ Accuracy: 171/300 = 0.57", [("", "", 0.57, 300)]),
        ("INFO:root:Accuracy before training: 0.25", [("before", "", 0.25, None)]),
        ("Correct: 30 / 40 (75%)", [("", "", 0.75, 40)]),
        ("=== SFT TEST RESULTS ===\nN   : 500\nFormat rate : 1.0\nAccuracy : 0.2", [("SFT", "", 0.2, 500)]),
        ("=====\nGRPO on MATH-500\n=====\nAccuracy: 41.5%\nTotal: 200", [("GRPO", "math500", 41.5, 200)]),
        ("Evaluating ours on gsm8k (n=80)\n[1/80] CORRECT\nAccuracy: 0.5", [("ours", "gsm8k", 0.5, 80)]),
        ("{'model': 'sft', 'dataset': 'gsm8k', 'accuracy': 0.5, 'total': 80}", [("sft", "gsm8k", 0.5, 80)]),
        (
            "{'base': {'acc': 0.25, 'n': 80}, 'grpo': {'acc': np.float64(0.5), 'n': 80}}",
            [("base", "", 0.25, 80), ("grpo", "", 0.5, 80)],
        ),
        (
            '{\n  "base": {\n    "accuracy": 0.25,\n    "total": 80\n  },\n'
            '  "ours": {\n    "accuracy": 0.5,\n    "total": 40\n  }\n}',
            [("base", "", 0.25, 80), ("ours", "", 0.5, 40)],
        ),
        (
            "| Model | GSM8K |\n|---|---|\n| base | 40.1% |\n| ours | 45.2% |",
            [("base", "gsm8k", 40.1, None), ("ours", "gsm8k", 45.2, None)],
        ),
        (
            "   model    n  accuracy\n0   base  100      0.40\n1   ours  100      0.45",
            [("base", "", 0.4, 100), ("ours", "", 0.45, 100)],
        ),
        (
            "       Before  After     Δ\ngsm8k    42.0   54.0  12.0",
            [("Before", "gsm8k", 42.0, None), ("After", "gsm8k", 54.0, None)],
        ),
        (
            "[10/20] Running accuracy: 0.9\nAccuracy: 0.7 (14/20)\nSUMMARY\nAccuracy: 0.70",
            [("", "", 0.7, 20)],
        ),
        ("Evaluating 20 questions\nAccuracy: 9/10\nAccuracy: 14/20", [("", "", 0.7, 20)]),
        ("algebra: 5/10 correct\ngeometry: 5/30 correct\nOverall: 10/40 correct", [("", "", 0.25, 40)]),
        ("Accuracy: 10/40\n\nBy subject:\nalgebra: 5/20 correct\nlogic: 5/20 correct", [("", "", 0.25, 40)]),
        ("base: 10/40 correct\r\nours: 20/40 correct\r\n", [("base", "", 0.25, 40), ("ours", "", 0.5, 40)]),
    ],
)
def test_a_printed_score_has_its_label_benchmark_and_count(tmp_path, text, expected):
    scores = printed(tmp_path, text)
    assert [(score.subject.label, score.benchmark, score.value, score.n) for score in scores] == expected


@pytest.mark.parametrize(
    "text",
    [
        "[50/300] accuracy: 0.52 (26/50)",
        "Evaluating:  50%|█████     | 50/100 [00:10<00:10, 5.0it/s, acc=0.52]",
        "Evaluating 300 questions\nAccuracy: 26/50",
        "Accuracy: 26/50\nAccuracy: 51/100",
        "Fold 1: 9/54 correct (16.7%)",
        "step 10: correct=3/8 loss=0.1",
        "Epoch 3\nVal accuracy: 0.8 (n=100)",
        "Train accuracy: 0.9 (n=100)",
        "Format accuracy: 0.9 (n=100)",
        "Trainable: 18/900 (2.00%)",
        "So the accuracy is: 45/50 = 90%",
        "Accuracy: 45/50 (70%)",
        "ours: accuracy: 40.0% -> 57.0% (n=100)",
        "Accuracy gain: 17.0% (n=100)",
        "gradient_acc: 8\nprecision: 16.0\ntotal: 100",
        "3/4 correct",
        ROWS + "Peak accuracy: 62.5%\nLast-10 avg accuracy: 27.5%",
    ],
)
def test_what_only_looks_like_a_score_is_none(tmp_path, text):
    assert printed(tmp_path, text) == []


def test_lm_evals_table_gives_the_model_filter_and_error(tmp_path):
    scores = printed(tmp_path, LM_EVAL, "job.out")
    assert [(score.value, score.error, score.protocol["filter"]) for score in scores] == [
        (0.3412, 0.0131, "flexible-extract"),
        (0.3306, 0.013, "strict-match"),
    ]
    assert {(score.subject.model, score.subject.parent, score.benchmark) for score in scores} == {
        ("out/a", "org/model", "gsm8k")
    }


def test_loaded_weights_are_not_those_of_the_base_model(tmp_path):
    text = "Loading out/a/checkpoint-20\nBase: 10/40 correct\ncheckpoint-20: 20/40 correct\n"
    assert [score.subject.model for score in printed(tmp_path, text)] == ["", "out/a/checkpoint-20"]


def test_a_log_gives_a_run_and_the_scores_around_it(tmp_path):
    write(tmp_path / "job.log", f"Accuracy: 10/40\n{ROWS}Accuracy: 20/40\n")
    summary = check(tmp_path)
    assert (len(summary["runs"]), summary["skipped"]) == (1, [])
    assert sorted(score["value"] for score in summary["benchmarks"]) == [0.25, 0.5]


def test_a_score_has_its_place_among_a_notebooks_trainings(tmp_path):
    first, second, third = (stream(f"Accuracy: {right}/40\n") for right in (10, 20, 30))
    text = notebook([first, training(2), second], [training(3)], [third])
    scores = printed(tmp_path, text, "study.ipynb")
    assert [(score.value, score.printed.trainings_before, score.printed.trainings) for score in scores] == [
        (0.25, 0, 2),
        (0.5, 1, 2),
        (0.75, 2, 2),
    ]


def test_a_notebook_that_only_shows_a_data_frame_holds_scores(tmp_path):
    header = "<tr><th></th><th>model</th><th>gsm8k</th></tr>"
    frame = html(f"<table>{header}<tr><th>0</th><td>ours</td><td>0.45</td></tr></table>")
    write(tmp_path / "compare.ipynb", notebook([frame]))
    summary = check(tmp_path)
    assert [(score["model"], score["value"]) for score in summary["benchmarks"]] == [("ours", 0.45)]
    assert "secret" not in json.dumps(summary)


def test_a_score_that_was_also_saved_counts_once(tmp_path):
    write(tmp_path / "eval.log", "Accuracy: 20/40\nSaved to out/gsm8k.json\n")
    write(tmp_path / "out/gsm8k.json", json.dumps({"model": "a", "accuracy": 0.5, "total": 40}))
    summary = check(tmp_path)
    assert [score["source"] for score in summary["benchmarks"]] == ["out/gsm8k.json"]
    assert [item["source"] for item in summary["unused"]] == ["eval.log"]


def described(folder, lines, text="ours: accuracy=0.5, pass@4=0.75 (n=40)\n"):
    write_run(folder / "a", learning())
    write(folder / "x.log", text)
    write(folder / "runcard.toml", f'[benchmarks.files."x.log"]\n{lines}\n')


def test_settings_describe_printed_scores(tmp_path):
    described(tmp_path, 'run = "a"\nstep = 30\nbenchmark = "sums"\nscore = "pass@4"')
    (score,) = check(tmp_path)["benchmarks"]
    assert (score["run"], score["step"], score["benchmark"], score["value"]) == ("a", 30, "sums", 0.75)


@pytest.mark.parametrize(
    ("lines", "text", "message"),
    [
        ('run = "a"', "Job done\n", "x.log prints no score"),
        ('run = "a"', ROWS, "x.log prints no score"),
        ('score = "f1"', "ours: 5/10 correct\n", "prints no 'f1'"),
        ('items = "rows"', "ours: 5/10 correct\n", "`items` names a key"),
    ],
)
def test_a_setting_without_effect_on_a_log_is_an_error(tmp_path, lines, text, message):
    described(tmp_path, lines, text)
    outcome = runcard("check", tmp_path)
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


def test_a_pattern_for_saved_files_leaves_the_logs_among_them_alone(tmp_path):
    write(tmp_path / "eval/a.json", json.dumps({"model": "a", "hits": 0.5, "total": 40}))
    write(tmp_path / "eval/a.log", "a: 20/40 correct\n")
    write(tmp_path / "eval/b.log", "b: 10/40 correct\n")
    write(tmp_path / "runcard.toml", '[benchmarks.files."eval/*"]\nscore = "hits"\n')
    assert sorted(score["source"] for score in check(tmp_path)["benchmarks"]) == ["eval/a.json", "eval/b.log"]


def test_packed_results_are_read_or_listed(tmp_path):
    write_run(tmp_path / "a", learning())
    saved = json.dumps({"model": "a", "dataset": "gsm8k", "accuracy": 0.5, "total": 40})
    (tmp_path / "results.json.gz").write_bytes(gzip.compress(saved.encode()))
    (tmp_path / "eval.log.gz").write_bytes(gzip.compress(b"base: 10/40 correct\n"))
    for name in ("results_b.json.xz", "a/completions.jsonl.zst", "corpus.jsonl.zst"):
        write(tmp_path / name, "packed")
    summary = check(tmp_path)
    assert sorted(score["value"] for score in summary["benchmarks"]) == [0.25, 0.5]
    assert {item["source"] for item in summary["skipped"]} == {"results_b.json.xz", "a/completions.jsonl.zst"}


def test_packed_completions_and_tables_give_what_unpacked_ones_do(tmp_path):
    rows = [
        {"step": 1 + at // 4, "prompt": "p", "completion": f"text {at}", "reward": at % 2} for at in range(80)
    ]
    texts = {"completions.jsonl": "\n".join(map(json.dumps, rows)), "results.csv": "model,gsm8k\na,0.5\n"}
    for folder in ("plain", "packed"):
        write_run(tmp_path / folder / "a", learning())
    for name, text in texts.items():
        write(tmp_path / "plain/a" / name, text)
        (tmp_path / "packed/a" / f"{name}.gz").write_bytes(gzip.compress(text.encode()))
    plain, packed = check(tmp_path / "plain"), check(tmp_path / "packed")
    assert packed["runs"][0]["completions"]["count"] == plain["runs"][0]["completions"]["count"] == 80
    assert [score["value"] for score in packed["benchmarks"]] == [0.5]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Average toxicity for the base model: 0.41\n", [("base model", "toxicity", 0.41)]),
        (
            "SFT mean reward: -1.5\nOurs mean reward: 2.5\n",
            [("SFT", "reward", -1.5), ("Ours", "reward", 2.5)],
        ),
        ("Average rating: 3.5\nAverage length for the base model: 80.5\nStep 3 SFT mean reward: 0.5\n", []),
        ("GRPO accuracy: 0.25\nGFN accuracy: 0.5\n", [("GRPO", "accuracy", 0.25), ("GFN", "accuracy", 0.5)]),
        ("[1] valid=True | accuracy=0.29\n[2] valid=True | accuracy=0.50\n", []),
        (
            "model  perplexity   loss\n  sft      6.5000 1.8700\n base     11.0000 2.4000\n",
            [("sft", "perplexity", 6.5), ("base", "perplexity", 11)],
        ),
        (
            "--- Baseline ---\nModel: Tiny 2B + LoRA\nTotal: 200\nAccuracy: 66.0%\n",
            [("Tiny 2B + LoRA", "accuracy", 66)],
        ),
        (
            "SFT RESULTS\n=====\na: WIN in 2\nb: LOSS\nc: LOSS\nd: WIN in 3\ne: LOSS\n",
            [("SFT", "win_rate", 0.4)],
        ),
    ],
)
def test_figures_that_are_said_to_be_a_models(tmp_path, text, expected):
    assert [(score.subject.label, score.metric, score.value) for score in printed(tmp_path, text)] == expected
