"""Benchmark results in the shapes that people make up themselves."""

import json
import shutil
from pathlib import Path, PurePath

import pytest
from support import check, contents, learning, runcard, state_text, table_text, write, write_run

from runcard import watch
from runcard.common.workers import Workers
from runcard.link.sources.found import find_all
from runcard.link.sources.score_files import files_of_scores
from runcard.model.score import Scale
from runcard.read.authors_files import read_settings
from runcard.read.scores.own.entries import entries_of
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.own.scoring import scores_of
from runcard.read.scores.own.values import Figure, figure_of
from runcard.read.scores.reading import read_scores

ONE_SCORE = {"model": "out/dapo/checkpoint-40", "dataset": "openai/gsm8k", "accuracy": 0.75, "total": 200}


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def saved(folder, files):
    for name, content in files.items():
        if not isinstance(content, str | bytes):
            content = lines(content) if name.endswith(".jsonl") else json.dumps(content, indent=1)
        write(folder / name, content)
    return folder


@pytest.fixture
def runs(tmp_path):
    """A folder's name is evidence too, and pytest names its own after the test."""
    return tmp_path / "project"


def read(folder, files):
    saved(folder, files)
    settings = read_settings([folder]).scores
    scores, skipped = read_scores(
        files_of_scores(find_all([folder]), [folder], settings), settings, Workers()
    )
    assert skipped == []
    return scores


def facts(scores):
    return [(score.benchmark, score.metric, round(score.value, 4), score.n) for score in scores]


def marked(marks, key="correct"):
    return [{"question": f"{at} + 1?", "prediction": "2", key: mark} for at, mark in enumerate(marks)]


@pytest.mark.parametrize(
    "document",
    [
        {"accuracy": 0.75, "total": 200},
        {"correct": 150, "total": 200},
        {"Accuracy": "0.75", "numQuestions": 200},
        {"acc": 0.75, "n": 200, "avg_time_s": 0.4, "format_accuracy": 0.9, "loss": 0.3},
        {"config": {"temperature": 0.6, "n": 8}, "metrics": {"overall_accuracy": 0.75, "num_samples": 200}},
    ],
)
def test_an_object_with_a_score_and_a_count(runs, document):
    (score,) = read(runs, {"gsm8k.json": document})
    assert facts([score]) == [("gsm8k", "accuracy", 0.75, 200)]
    assert (score.source, score.scale, score.items) == ("gsm8k.json", Scale.SHARE, None)


def test_an_object_says_whose_score_it_is_and_how_it_was_measured(runs):
    document = {"model": "Qwen/Qwen3-4B", "adapter": "out/a/checkpoint-40", "dataset": "MATH-500 test"}
    document |= {"num_fewshot": 4, "seed": 7, "pass@8": 0.9, "pass_at_1": 0.6, "pass_at_1_stderr": 0.02}
    wide, main = read(runs, {"x.json": document | {"n_problems": 500, "n_samples": 8}})
    assert facts([wide, main]) == [("math500", "pass@8", 0.9, 500), ("math500", "pass@1", 0.6, 500)]
    assert (wide.is_main, wide.error, main.is_main, main.error) == (False, None, True, 0.02)
    assert main.protocol == {"split": "test", "shots": "4", "samples": "8"}
    subject = main.subject
    assert (subject.model, subject.parent, subject.seed) == ("out/a/checkpoint-40", "Qwen/Qwen3-4B", None)


BY_STEP = [{"step": step, "accuracy": step / 1000, "n": 50} for step in (100, 200, 300)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("gsm8k.json", BY_STEP),
        ("gsm8k.jsonl", BY_STEP),
        ("gsm8k.json", {"checkpoints": BY_STEP}),
        ("gsm8k.json", {f"checkpoint-{r['step']}": {"accuracy": r["accuracy"], "n": 50} for r in BY_STEP}),
        ("gsm8k.json", {f"steps_{r['step']}": {"accuracy": r["accuracy"], "n": 50} for r in BY_STEP}),
        ("gsm8k.csv", "ckpt,acc,n\niteration_100,0.1,50\nsteps-200,0.2,50\nglobal_step300,0.3,50\n"),
        ("gsm8k.json", {str(r["step"]): {"accuracy": r["accuracy"], "n": 50} for r in BY_STEP}),
        ("gsm8k.csv", table_text("checkpoint,accuracy,n", [row.values() for row in BY_STEP])),
    ],
)
def test_a_score_per_checkpoint_is_no_run(runs, name, content):
    write_run(runs / "dapo", learning())
    scores = read(runs, {f"dapo/eval/{name}": content})
    assert [(s.subject.step, s.value, s.n) for s in scores] == [tuple(row.values()) for row in BY_STEP]
    assert [log.path.name for source in find_all([runs]).sources for log in source.logs] == [
        "trainer_state.json"
    ]


CELLS = {("base", "gsm8k"): 0.5, ("base", "aime24"): 0.1, ("grpo", "gsm8k"): 0.7, ("grpo", "aime24"): 0.2}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.json", {"base": {"gsm8k": 0.5, "aime24": 0.1}, "grpo": {"gsm8k": 0.7, "aime24": 0.2}}),
        ("r.json", {"GSM8K": {"base": 0.5, "grpo": 0.7}, "AIME 2024": {"base": 0.1, "grpo": 0.2}}),
        (
            "r.json",
            {
                "base": {"name": "base", "gsm8k": {"acc": 0.5}, "aime24": {"acc": 0.1}},
                "grpo": {"name": "grpo", "gsm8k": {"acc": 0.7}, "aime24": {"acc": 0.2}},
            },
        ),
        ("r.csv", table_text("name,benchmark,accuracy", [(*key, value) for key, value in CELLS.items()])),
        ("r.csv", table_text("name,task,metric,value", [(*key, "acc", v) for key, v in CELLS.items()])),
        ("r.csv", "name,GSM8K,AIME24,Average\nbase,0.5,0.1,0.3\ngrpo,0.7,0.2,0.45\n"),
        ("r.csv", ",gsm8k_acc,aime24_acc\nbase,0.5,0.1\ngrpo,0.7,0.2\n"),
        ("r.csv", "Our results\n\nname;gsm8k;aime24\nbase;0,5;0,1\ngrpo;0,7;0,2\n"),
        ("r.tsv", "benchmark\tbase\tgrpo\ngsm8k\t0.5\t0.7\naime24\t0.1\t0.2\n"),
    ],
)
def test_models_by_benchmarks(runs, name, content):
    scores = read(runs, {name: content})
    assert {(score.subject.label, score.benchmark): score.value for score in scores} == CELLS
    assert len(scores) == len(CELLS)


@pytest.mark.parametrize(
    ("cell", "figure"),
    [
        (" 0.567 ", Figure(0.567)),
        ("**56.7** %", Figure(56.7, is_percent=True)),
        ("$56.7 \\pm 1.2$", Figure(56.7, 1.2)),
        ("**56.7%** (+/- 1.2)", Figure(56.7, 1.2, is_percent=True)),
        ("5*6", None),
        ("7b", None),
        (True, None),
    ],
)
def test_spellings_of_a_cell(cell, figure):
    assert figure_of(cell) == figure


def test_a_document_needs_no_file_of_its_own():
    origin = Origin(Path("absent.log"), PurePath("project/absent.log"))
    rows = [{"model": "base", "gsm8k": "50.0%"}, {"model": "grpo", "gsm8k": "70.0%"}]
    scores = scores_of(entries_of(rows, origin), origin, "absent.log")
    assert [(s.subject.model, s.benchmark, s.value) for s in scores] == [
        ("base", "gsm8k", 50),
        ("grpo", "gsm8k", 70),
    ]


def test_a_column_that_numbers_the_rows_changes_nothing(runs):
    table = "#,model,gsm8k\n1,a,0.5\n2,b,0.7\n"
    items = "#,question,prediction,correct\n1,a?,x,true\n2,b?,y,false\n"
    assert facts(read(runs, {"eval/aime24.csv": items, "r.csv": table})) == [
        ("aime24", "accuracy", 0.5, 2),
        ("gsm8k", "accuracy", 0.5, None),
        ("gsm8k", "accuracy", 0.7, None),
    ]


def test_a_key_above_scores_may_name_a_seed_or_a_split(runs):
    score = {"accuracy": 0.5, "n": 50}
    document = {"seed_1": {"train": score, "dev": score}, "seeds": {"2": score}, "s1": score}
    assert [(s.subject.seed, s.subject.label, s.protocol) for s in read(runs, {"gsm8k.json": document})] == [
        (1, "", {"split": "validation"}),
        (2, "", {}),
        (None, "s1", {}),
    ]


def test_seeds_of_training_are_kept_apart_and_those_of_sampling_averaged(runs):
    trained = read(runs / "a", {"r.csv": "arm,seed,gsm8k\ngrpo,1,0.5\ngrpo,2,0.7\n"})
    assert [(s.subject.group, s.subject.seed, s.value) for s in trained] == [
        ("grpo", 1, 0.5),
        ("grpo", 2, 0.7),
    ]
    (sampled,) = read(runs / "b", {"r.csv": "model,seed,gsm8k\nout/grpo,1,0.5\nout/grpo,2,0.7\n"})
    assert (sampled.subject.seed, sampled.value, sampled.protocol) == (None, 0.6, {"samples": "2"})


def test_rows_of_one_model_are_averaged_only_if_they_are_repeats(runs):
    ranks = read(runs / "a", {"r.csv": "model,rank,gsm8k\nlora,8,0.5\nlora,16,0.7\ndora,8,0.6\n"})
    assert [score.subject.label for score in ranks] == ["lora rank=8", "lora rank=16", "dora rank=8"]
    appended = saved(runs / "b", {"r.csv": "model,gsm8k\na,0.1\na,0.9\na,0.7\n"})
    assert [score["value"] for score in check(appended)["benchmarks"]] == [0.1, 0.9, 0.7]
    assert "a scores 70.0%" in runcard("check", appended).out


def test_a_row_of_totals_is_no_model_and_sets_no_scale(runs):
    scores = read(runs, {"r.csv": "model,gsm8k\na,0.8\nb,0.7\nTotal,1.5\n"})
    assert [(score.subject.model, score.scale) for score in scores] == [
        ("a", Scale.SHARE),
        ("b", Scale.SHARE),
    ]


@pytest.mark.parametrize("count", ["1.319", "1 319"])
def test_thousands_beside_decimal_commas(runs, count):
    scores = read(runs, {"r.csv": f"model;n;gsm8k\na;{count};0,5\n"})
    assert facts(scores) == [("gsm8k", "accuracy", 0.5, 1319)]


def test_counts_by_seed_take_the_number_of_items_from_around_them(runs):
    seeds = [{"seed": 1, "correct": 100}, {"seed": 2, "correct": 150}]
    scores = read(runs, {"r.json": {"gsm8k": {"n": 200, "accuracy_mean": 0.625, "runs": seeds}}})
    assert [(score.subject.seed, score.value, score.n) for score in scores] == [(1, 0.5, 200), (2, 0.75, 200)]


MARKS = [True, True, False, True]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("gsm8k.jsonl", marked(MARKS)),
        ("a.jsonl", [{"model": "a", "dataset": "gsm8k"}, *marked(MARKS)]),
        ("gsm8k.json", marked([1, 1, 0, 1], "is_correct")),
        ("gsm8k.json", {"accuracy": 0.75, "details": marked(MARKS)}),
        ("gsm8k.json", {"details": marked(MARKS), "summary": {"correct": 3, "total": 4}}),
        ("gsm8k.json", {f"q{at}": row for at, row in enumerate(marked(MARKS))}),
        ("gsm8k.csv", table_text("question,prediction,correct", [row.values() for row in marked(MARKS)])),
    ],
)
def test_items_marked_right_or_wrong(runs, name, content):
    (score,) = read(runs, {f"eval/{name}": content})
    assert facts([score]) == [("gsm8k", "accuracy", 0.75, 4)]
    assert score.items.questions.of(score.items.keys[score.items.values == 0]) == ["2 + 1?"]
    assert find_all([runs]).sources == []


def test_items_pair_by_their_question_in_any_order_and_shape(runs):
    rows = marked(MARKS)
    first, second = read(runs, {"eval/a.jsonl": rows, "eval/b.json": {"results": rows[::-1]}})
    assert first.items.keys.tolist() == second.items.keys.tolist()
    assert first.items.values.tolist() == second.items.values.tolist()


SAMPLES = {"a?": [1, 1, 1, 1], "b?": [1, 0, 0, 0], "c?": [0, 0, 1, 0]}


@pytest.mark.parametrize(
    "rows",
    [
        [{"question": q, "pred": "2", "correct": mark} for q, marks in SAMPLES.items() for mark in marks],
        [{"question": q, "pred": ["2"] * 4, "correct": marks} for q, marks in SAMPLES.items()],
        [{"question": q, "samples": [{"correct": m} for m in marks]} for q, marks in SAMPLES.items()],
        [{"question": q, "n_correct": sum(marks), "n_samples": 4} for q, marks in SAMPLES.items()],
    ],
)
def test_the_samples_of_an_item_count_as_one(runs, rows):
    (score,) = read(runs, {"eval/aime24.jsonl": rows})
    assert (score.value, score.n, score.protocol) == (0.5, 3, {"samples": "4"})
    assert sorted(score.items.values) == [0.25, 0.25, 1]


def test_a_model_may_get_every_item_wrong(runs):
    assert facts(read(runs, {"eval/aime24.jsonl": marked([False] * 3)})) == [("aime24", "accuracy", 0, 3)]


def test_some_of_the_items_do_not_replace_the_stated_score(runs):
    (score,) = read(runs, {"eval.json": ONE_SCORE | {"examples": marked([False, False, True])}})
    assert (score.value, score.n, score.items) == (0.75, 200, None)


def test_one_file_of_items_may_hold_several_models(runs):
    rows = [row | {"model": "base"} for row in marked([0, 1])]
    rows += [row | {"model": "grpo"} for row in marked([1, 1])]
    scores = read(runs, {"eval/gsm8k.jsonl": rows})
    assert [(s.subject.model, s.value, s.n) for s in scores] == [("base", 0.5, 2), ("grpo", 1, 2)]


def test_subtasks_stand_under_their_benchmark(runs):
    parts = {"Law": {"accuracy": 0.5, "n": 40}, "Virology": {"accuracy": 0.75, "n": 60}}
    files = {
        "mmlu.json": {"accuracy": 0.65, "n": 100, "by_subject": parts},
        "table.csv": "model,benchmark,language,accuracy\na,mgsm,de,0.5\na,mgsm,sw,0.1\na,gsm8k,en,0.8\n",
    }
    assert [(s.benchmark, s.part_of, s.value, s.n) for s in read(runs, files)] == [
        ("mmlu", "", 0.65, 100),
        ("mmlu/law", "mmlu", 0.5, 40),
        ("mmlu/virology", "mmlu", 0.75, 60),
        ("mgsm/de", "mgsm", 0.5, None),
        ("mgsm/sw", "mgsm", 0.1, None),
        ("gsm8k", "", 0.8, None),
    ]


@pytest.mark.parametrize(
    ("table", "scales"),
    [
        ("name,gsm8k\na,0.8\nb,1\n", "SHARE SHARE"),
        ("name,gsm8k\na,0.8\nb,56.7\n", "PERCENT PERCENT"),
        ("name,gsm8k\na,0.8%\n", "PERCENT"),
        ("name,gsm8k,aime24\na,56.7,0.8\n", "PERCENT PERCENT"),
        ("name,gsm8k,aime24\na,56.7,0.8333\n", "PERCENT SHARE"),
        ("name,benchmark,accuracy,correct,total\na,hle,0.8,4,500\n", "PERCENT"),
        ("name,benchmark,perplexity\na,wikitext,12.5\n", "OTHER"),
    ],
)
def test_percent_or_share_is_decided_by_column(runs, table, scales):
    assert [score.scale.name for score in read(runs, {"r.csv": table})] == scales.split()


DESCRIBED = """
[benchmarks.files."judged/*.json"]
benchmark = "riddles"
score = "hit"
n = "asked"
items = "cases"
correct = "ok"
"""
RIDDLES = {"hit": 0.75, "asked": 4, "cases": [{"ok": mark} for mark in MARKS]}


def test_the_settings_describe_keys_that_nobody_could_guess(runs):
    assert read(runs, {"judged/a.json": RIDDLES}) == []
    (score,) = read(runs, {"runcard.toml": DESCRIBED})
    assert (facts([score]), len(score.items)) == ([("riddles", "hit", 0.75, 4)], 4)


def test_the_settings_describe_a_column_and_ignore_files(runs):
    settings = '[benchmarks]\nignore = ["old/*"]\n[benchmarks.files."t.csv"]\nscore = "Edits"\n'
    files = {"t.csv": "model,Edits\na,12.5\n", "old/gsm8k.json": ONE_SCORE}
    (score,) = read(runs, files | {"runcard.toml": settings + 'direction = "lower"'})
    assert (score.value, score.scale, score.lower_is_better) == (12.5, Scale.OTHER, True)


def test_a_described_key_that_is_missing_is_named(runs):
    saved(runs, {"judged/a.json": RIDDLES, "runcard.toml": DESCRIBED.replace('"asked"', '"askd"')})
    outcome = runcard("check", runs)
    assert outcome.status == 2
    assert "judged/a.json has no key 'askd', which `n` names. Did you mean 'asked'?" in outcome.err


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_gives_what_its_folder_gives(runs, kind):
    files = {
        "gsm8k.json": ONE_SCORE,
        "eval/svamp.jsonl": marked(MARKS * 5000),
        "t.csv": "name,mmlu\na,56.7\n",
    }
    saved(runs, files | {"judged/a.json": RIDDLES, "runcard.toml": DESCRIBED})
    archive = shutil.make_archive(runs, kind, runs.parent, runs.name)
    assert len(check(runs)["benchmarks"]) == 4
    assert check(archive)["benchmarks"] == check(runs)["benchmarks"]


def test_a_file_that_is_named_needs_less_proof(runs):
    assert read(runs, {"x.json": {"accuracy": 0.75}}) == []
    assert [score["value"] for score in check(runs / "x.json")["benchmarks"]] == [0.75]


def test_watch_follows_a_file_of_scores(runs, tmp_path, monkeypatch):
    write_run(runs / "dapo", learning())
    whole, seen = json.dumps(ONE_SCORE), []
    edits = [whole, whole[:-8], whole.replace("0.75", "0.8")]

    def between_looks(_):
        summary = json.loads((tmp_path / "site/summary.json").read_text())
        seen.append([score["value"] for score in summary["benchmarks"]])
        if not edits:
            raise KeyboardInterrupt
        write(runs / "eval/gsm8k.json", edits.pop(0))

    monkeypatch.setattr(watch, "sleep", between_looks)
    runcard("build", runs, "-o", tmp_path / "site", "--watch")
    assert seen == [[], [0.75], [], [0.8]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", json.dumps(ONE_SCORE)[:-4], "the JSON is broken or cut off"),
        ("a.jsonl", lines(marked(MARKS))[:-9], "line 4 is broken or cut-off JSON"),
        ("a.jsonl", lines(marked(MARKS)).replace('"2 + 1?"', "?"), "line 3 is broken or cut-off JSON"),
        ("a.csv", "model,gsm8k,mmlu\na,0.5,0.6\nb,0.", "its last line is cut off"),
        ("a.csv", "model,gsm8k,gsm8k\na,0.5,0.6\n", "two columns are called 'gsm8k'"),
        ("a.json", ONE_SCORE | {"accuracy": 750}, "neither from 0 to 1 nor from 0 to 100"),
        ("a.json", {"accuracy": 0.75}, "names no benchmark, model or number of items"),
        ("a.json", ONE_SCORE | {"accuracy": float("nan")}, "its score is not a number"),
        ("a.json", ONE_SCORE | {"accuracy": None}, "its score is not a number"),
        ("a.jsonl", marked([True, "timeout"]), "`correct` is not true or false in every row"),
        ("gsm8k_errors.jsonl", marked([False] * 3), "only wrong ones"),
        ("gsm8k.json", "version https://git-lfs.github.com/spec/v1\noid sha256:ab\n", "git lfs pull"),
    ],
)
def test_a_file_that_gives_no_score_is_listed_with_the_cause(runs, name, content, cause):
    summary = check(saved(runs, {f"results/{name}": content, "sound.json": ONE_SCORE}))
    assert [score["source"] for score in summary["benchmarks"]] == ["sound.json"]
    (listed,) = summary["skipped"] + summary["unused"]
    assert listed["source"] == f"results/{name}"
    assert cause in listed["reason"]


LOGGED = [{"step": step, "loss": 2 / step, "accuracy": step / 10} for step in range(1, 9)]
ROLLOUTS = [
    {"step": step, "prompt": f"{at} + 1?", "completion": "2", "correct": at % 2, "reward": at % 2}
    for step in range(1, 6)
    for at in range(4)
]
NO_SCORES = {
    "config.json": {"model": "Qwen/Qwen3-4B", "dataset": "gsm8k", "learning_rate": 1e-6, "num_samples": 500},
    "eval_config.json": {"model": "out/a", "benchmark": "gsm8k", "n": 8, "temperature": 0.6, "top_p": 0.9},
    "setup.json": {"model": "out/a", "dataset": "gsm8k", "reward_weights": {"accuracy": 1, "format": 0.2}},
    "goals.json": {"dataset": "gsm8k", "target_accuracy": 0.9, "min_accuracy": 0.5},
    "mixture.json": {"model": "out/a", "dataset_mixer": {"gsm8k": 0.7, "math": 0.3}},
    "sizes.json": {"gsm8k": 1319, "math500": 500, "aime24": 30},
    "all_results.json": {"eval_accuracy": 0.9, "eval_samples": 872, "eval_samples_per_second": 90.1},
    "train_results.json": {"train_loss": 0.4, "train_runtime": 61.2, "train_samples": 900},
    "trainer_state.json": state_text([row | {"eval_gsm8k_accuracy": 0.5} for row in LOGGED]),
    "metrics.jsonl": LOGGED,
    "history.csv": table_text("step,loss,accuracy", [row.values() for row in LOGGED]),
    "results/metrics.csv": table_text("step,loss,gsm8k_accuracy", [row.values() for row in LOGGED]),
    "results/curves.json": {
        name: [row | {"loss": len(name) / row["step"]} for row in LOGGED] for name in ("ppo", "grpo")
    },
    "completions.jsonl": ROLLOUTS,
    "results/samples.jsonl": ROLLOUTS,
    "data/gsm8k.jsonl": [{"question": f"{at} + 1?", "answer": str(at + 1)} for at in range(5)],
    "data/stats.json": {"dataset": "gsm8k", "total": 7473, "pass_rate": 0.6},
    "data/gsm8k_distilled.jsonl": marked(MARKS),
    "eval/mmlu.jsonl": [{"question": f"{at}?", "choices": ["a", "b"], "correct": at % 2} for at in range(5)],
    "pairs.jsonl": [{"prompt": f"{at}?", "chosen": "a", "rejected": "b", "score": 1} for at in range(5)],
}


@pytest.mark.parametrize("name", NO_SCORES)
def test_other_files_give_no_score(runs, name):
    assert read(runs, {name: NO_SCORES[name]}) == []


def test_logs_and_completions_beside_scores_are_still_read(runs):
    kept = ("metrics.jsonl", "completions.jsonl")
    files = {f"own/{name}": NO_SCORES[name] for name in kept} | {"own/eval/gsm8k.jsonl": marked(MARKS)}
    summary = check(saved(runs, files | {"results/curves.json": NO_SCORES["results/curves.json"]}))
    assert [run["metrics"]["loss"]["count"] for run in summary["runs"]] == [len(LOGGED)] * 3
    assert [run["completions"]["count"] for run in summary["runs"] if run["completions"]] == [len(ROLLOUTS)]
    assert [score["source"] for score in summary["benchmarks"]] == ["own/eval/gsm8k.jsonl"]


def test_keys_and_home_folders_reach_no_output(runs, tmp_path):
    key, home = "sk-" + "Zq7" * 12, "/home/quokka"
    private = {"api_key": key, "base_url": "https://quokka.example/v1", "output_dir": f"{home}/out"}
    write_run(runs / "dapo", learning())
    files = {
        "eval/a.json": ONE_SCORE | private | {"model": f"{home}/out/dapo/checkpoint-40", "args": private},
        "eval/b.json": ONE_SCORE | {"model": f"{home}/other", "dataset": f"{home}/riddles.jsonl"},
        "eval/c.json": ONE_SCORE | {"model": f"pretrained=gpt,api_key={key}", "name": key},
        "eval/d.json": ONE_SCORE | {"model": "C:\\Users\\quokka\\final", "dataset": f"{home}/test.jsonl"},
        "eval/e.json": {f"{home}/keyed": {"gsm8k": 0.5}, key: {"gsm8k": 0.6}},
        "eval/f.csv": f"api_key,gsm8k\n{key},0.5\n{key}x,0.6\n",
        "eval/g.csv": f"name,method,gsm8k\n{home}/named,{home}/way,0.5\n",
        "eval/h.jsonl": [row | private | {"model": f"{home}/checkpoint-5"} for row in marked(MARKS)],
        "eval/i.csv": f"benchmark,base,{home}/column\ngsm8k,0.5,0.6\n",
        "eval/j.json": {"model": "gpt", "benchmarks": {f"{home}/sums.jsonl": {"accuracy": 0.5, "n": 20}}},
    }
    summary = check(saved(runs, files))
    assert {score["source"] for score in summary["benchmarks"]} == set(files)
    outcomes = [runcard("check", runs)]
    outcomes += [runcard(command, runs, "-o", tmp_path / "out" / command) for command in ("build", "export")]
    assert [outcome.status for outcome in outcomes] == [0, 0, 0]
    shown = contents(tmp_path / "out") | {"terminal": str(outcomes).encode()}
    for secret in (b"zq7zq7", b"quokka"):
        assert [name for name, content in shown.items() if secret in content.lower()] == []
