"""The result files of lm-evaluation-harness, lighteval, Inspect and evalscope."""

import json
import math
import pickle
import shutil
import sys
from pathlib import Path, PurePath

import numpy as np
import pandas as pd
import pytest

from runcard.common.errors import RuncardError
from runcard.config.settings import ScoreSettings
from runcard.link.scores.columns import columns_of
from runcard.link.scores.tying import evaluations_of
from runcard.model.evaluation import Evaluation
from runcard.model.score import CONDITIONS, Scale, Score, Subject
from runcard.read.scores import tools
from runcard.read.scores.items import items_of

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

TOOLS = Path(__file__).parent.parent / "fixtures/scores/tools"
LM_EVAL = "lm-eval/*/results_*.json"
LIGHTEVAL = "lighteval/results/*/*/*.json"
EVALSCOPE = "evalscope/*/reports/*/*.json"
INSPECT_JSON, INSPECT_ARCHIVE = "inspect/*.json", "inspect/*.eval"
RESULTS = [LM_EVAL, LIGHTEVAL, EVALSCOPE, INSPECT_JSON, INSPECT_ARCHIVE]


@pytest.fixture
def file(tmp_path):
    """Finds a file in a copy of the fixtures."""
    shutil.copytree(TOOLS, tmp_path, dirs_exist_ok=True)
    return lambda pattern: next(tmp_path.glob(pattern))


def read(path):
    return pickle.loads(pickle.dumps(tools.read(path, path.name)))


def main_scores(path):
    main = [score for score in read(path) if score.is_main]
    assert len(main) == len({score.benchmark for score in main})
    return {score.benchmark: score for score in main}


def basics(score):
    return {key: value for key, value in score.protocol.items() if key not in CONDITIONS}


def outcomes(score):
    return dict(zip(score.items.questions.of(score.items.keys), score.items.values))


def changed(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))
    return path


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def replace_in(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_every_file_of_a_tool_is_a_result_or_the_companion_of_one():
    files = {path for path in TOOLS.rglob("*") if path.is_file()}
    heads = {path: "" if path.suffix == ".eval" else path.read_text()[:2000] for path in files}
    results = {path for path in files if tools.is_result(path, heads[path])}
    assert results == {next(TOOLS.glob(pattern)) for pattern in RESULTS}
    assert set(filter(tools.is_companion, files)) == files - results
    assert {companion for path in results for companion in tools.companions(path)} == files - results


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("results.json", '{"results": {"gsm8k": {"accuracy": 0.5, "total": 10}}}'),
        ("reports/a/b.json", '{"dataset_name": "gsm8k", "model_name": "a", "score": 0.5}'),
        ("run.eval", "map all 0.25"),
        ("samples_step_100.jsonl", "{}"),
        ("predictions/base/gsm8k.jsonl", "{}"),
        ("project/configs/task_config.yaml", "lr: 1"),
    ],
)
def test_lookalikes_are_left_to_other_readers(name, head):
    assert not tools.is_result(PurePath(name), head)
    assert not tools.is_companion(PurePath(name))


@pytest.mark.parametrize("pattern", [LM_EVAL, LIGHTEVAL, EVALSCOPE])
def test_a_result_saved_again_with_sorted_keys_is_read_alike(file, pattern):
    def found():
        return {name: (score.metric, score.value, score.n) for name, score in main_scores(path).items()}

    path = file(pattern)
    expected = found()
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True))
    assert tools.is_result(path, path.read_text()[:2000])
    assert found() == expected


@pytest.mark.parametrize("pattern", RESULTS)
def test_no_key_or_address_gets_into_a_score(file, pattern):
    changed(file(INSPECT_JSON), lambda log: log["eval"].update(model_args={"api_key": "not-a-real-key"}))
    kept = pickle.dumps(read(file(pattern)))
    assert not any(secret in kept for secret in (b"not-a-real-key", b"models.example", b"of the machine"))


@pytest.mark.parametrize("pattern", RESULTS)
def test_a_cut_off_result_is_refused_with_the_cause(file, pattern):
    path = file(pattern)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(RuncardError, match=r"not valid JSON|damaged"):
        read(path)
    path.write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(RuncardError, match="git lfs pull"):
        read(path)


def test_lm_eval_gives_each_filter_its_own_items(file):
    echo = {score.protocol["filter"]: score for score in read(file(LM_EVAL)) if score.benchmark == "echo"}
    strict, flexible = echo["strict-match"], echo["flexible-extract"]
    assert (strict.value, strict.is_main, flexible.value, flexible.is_main) == (0.25, False, 0.5, True)
    assert (outcomes(strict)["Say lol."], outcomes(flexible)["Say lol."]) == (1, 0)
    assert (strict.n, strict.error, strict.scale) == (4, 0.25, Scale.SHARE)
    assert basics(strict) == {"filter": "strict-match", "shots": "0", "version": "2"}
    assert strict.subject == Subject("runs/grpo/checkpoint-40", parent="Qwen/Qwen3-0.6B")


def test_an_lm_eval_group_holds_the_items_of_its_subtasks(file):
    scores = {score.benchmark: score for score in read(file(LM_EVAL)) if score.metric == "acc"}
    assert {name: (score.part_of, score.n) for name, score in scores.items()} == {
        "plus": ("sums", 5),
        "minus": ("sums", 3),
        "sums": ("", 8),
    }
    assert outcomes(scores["sums"]) == outcomes(scores["plus"]) | outcomes(scores["minus"])
    assert main_scores(file(LM_EVAL))["sums"].metric == "acc_norm"


def test_a_group_that_is_no_plain_mean_has_no_items(file):
    path = changed(file(LM_EVAL), lambda content: content["results"]["sums"].update({"acc,none": 0.4333}))
    (group,) = [score for score in read(path) if (score.benchmark, score.metric) == ("sums", "acc")]
    assert (group.n, group.items) == (8, None)


@pytest.mark.parametrize(("stated", "top"), [({"acc,none": 0.4}, "suite"), ({"alias": "suite"}, "sums")])
def test_subtasks_belong_to_the_highest_group_that_has_a_score(file, stated, top):
    def nest(content):
        content["group_subtasks"]["suite"] = ["sums"]
        content["results"]["suite"] = stated

    assert main_scores(changed(file(LM_EVAL), nest))["plus"].part_of == top


@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda path: path.write_bytes(path.read_bytes()[:-40]),
        lambda path: write_rows(path, rows_of(path)[:-2]),
        lambda path: replace_in(path, '"exact_match": 1.0', '"exact_match": 0.0'),
    ],
)
def test_samples_that_do_not_give_the_score_lose_only_the_items(file, damage):
    damage(file("lm-eval/*/samples_echo_*"))
    scores = main_scores(file(LM_EVAL))
    assert (scores["echo"].value, scores["echo"].n, scores["echo"].items) == (0.5, 4, None)
    assert len(scores["sums"].items) == 8


def test_samples_that_do_not_name_their_filter_are_read_alike(file):
    expected = outcomes(main_scores(file(LM_EVAL))["echo"])
    replace_in(file("lm-eval/*/samples_echo_*"), '"filter":', '"other":')
    assert outcomes(main_scores(file(LM_EVAL))["echo"]) == expected


def test_other_items_at_the_same_positions_get_other_keys(file):
    before = main_scores(file(LM_EVAL))["echo"].items.keys
    replace_in(file("lm-eval/*/samples_echo_*"), '"doc_hash": "', '"doc_hash": "0')
    assert not set(before) & set(main_scores(file(LM_EVAL))["echo"].items.keys)


def test_lm_eval_with_its_samples_in_one_array_and_groups_known_by_name(tmp_path):
    results = {name: {"acc,none": 0.5, "acc_stderr,none": "N/A"} for name in ("sums", "sums_plus")}
    config = {"model_args": "pretrained=/home/someone/m,dtype=float16", "limit": 2.0}
    path = tmp_path / "results.json"
    path.write_text(json.dumps({"results": results, "groups": {"sums": {}}, "config": config}))
    rows = [{"doc_id": place, "doc": {"question": f"Q{place}"}, "acc": place} for place in (0, 1)]
    (tmp_path / "pretrained____home__someone__m_sums_plus.jsonl").write_text(json.dumps(rows, indent=2))
    group = main_scores(path)["sums"]
    assert (group.n, group.error, basics(group), group.private) == (2, None, {"limit": "2"}, {"someone"})
    assert outcomes(group) == {"Q0": 0, "Q1": 1}


@pytest.mark.parametrize(("digits", "n"), [(17, 137), (4, None)])
def test_early_lm_eval_gives_its_count_away_by_an_unrounded_error(tmp_path, digits, n):
    right = np.arange(137) < 40
    error = round(right.std(ddof=1) / math.sqrt(137), digits)
    results = {"words": {"ppl": 0.9, "ppl_stderr": 0.1, "acc": right.mean(), "acc_stderr": error}}
    config = {"model_args": "pretrained=EleutherAI/pythia-70m,revision=step1000", "num_fewshot": 5}
    path = tmp_path / "70m.json"
    path.write_text(json.dumps({"results": results, "config": config}))
    assert tools.is_result(path, path.read_text())
    perplexity, accuracy = read(path)
    assert (perplexity.scale, perplexity.lower_is_better, perplexity.is_main) == (Scale.OTHER, True, False)
    assert accuracy.n_is_inferred == (n is not None)
    assert (accuracy.n, accuracy.protocol, accuracy.subject.step) == (n, {"shots": "5"}, 1000)


def write_details(result, task, rows):
    stamp = result.stem.removeprefix("results_")
    folder = result.parents[3] / "details/lab/tuned" / stamp
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"details_{task}_{stamp}.parquet"
    pd.DataFrame(rows).to_parquet(path)
    return path


def test_lighteval_folds_subtasks_under_their_average(file):
    scores = main_scores(file(LIGHTEVAL))
    parts = {name: score.part_of for name, score in scores.items()}
    assert parts == {"sums:plus": "sums", "sums:minus": "sums", "sums": ""}
    group = scores["sums"]
    assert (group.metric, basics(group)) == ("em", {"shots": "5", "version": "1"})
    assert group.error == pytest.approx(math.sqrt(1 / 9 + 1 / 25) / 2)
    assert (group.subject, group.time) == (Subject("lab/tuned", step=200), "2026-01-02T03:04:05.000006")
    assert {"lab", "someone"} <= group.private
    others = {(score.scale, score.lower_is_better) for score in read(file(LIGHTEVAL)) if not score.is_main}
    assert others == {(Scale.OTHER, True)}


@pytest.mark.parametrize(
    ("task", "row"),
    [
        ("sums:plus|5", lambda at, em: {"doc": {"id": str(at), "query": f"Q{at}"}, "metric": {"em": em}}),
        ("sums_plus_5", lambda at, em: {"example": f"Q{at}", "metrics": {"em": em}}),
    ],
)
def test_lighteval_details_give_items_in_any_order(file, task, row):
    path = file(LIGHTEVAL)
    details = write_details(path, task, [row(2, 1), row(0, 0), row(1, 1)])
    assert tools.companions(path) == [details] and tools.is_companion(details)
    first = main_scores(path)["sums:plus"]
    assert outcomes(first) == {"Q0": 0, "Q1": 1, "Q2": 1}
    write_details(path, task, [row(0, 0), row(1, 1), row(2, 1)])
    second = main_scores(path)["sums:plus"]
    assert dict(zip(first.items.keys, first.items.values)) == dict(
        zip(second.items.keys, second.items.values)
    )
    details.write_bytes(b"PAR1")
    assert main_scores(path)["sums:plus"].items is None


def test_lighteval_with_suites_in_its_keys(tmp_path):
    content = {
        "config_general": {"model_name": "m", "max_samples": 30},
        "results": {"custom|aime24|0": {"extractive_match": 0.0}, "all": {"extractive_match": 0.0}},
        "config_tasks": {"custom|aime24": {"effective_num_docs": 30}},
    }
    (tmp_path / "r.json").write_text(json.dumps(content))
    (score,) = read(tmp_path / "r.json")
    assert (score.benchmark, score.n, score.protocol) == ("aime24", 30, {"shots": "0", "limit": "30"})


def repacked(path, *, without=()):
    with zipfile.ZipFile(path) as archive:
        assert archive.getinfo("header.json").compress_type == zipfile.ZIP_ZSTANDARD
        members = {name: archive.read(name) for name in archive.namelist() if name not in without}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def as_in_2024(log):
    del log["reductions"], log["results"]["headline"]
    for entry in log["results"]["scores"]:
        del entry["scored_samples"]


@pytest.mark.parametrize(
    "log",
    [
        lambda file: file(INSPECT_JSON),
        lambda file: changed(file(INSPECT_JSON), as_in_2024),
        lambda file: file(INSPECT_ARCHIVE),
        lambda file: repacked(file(INSPECT_ARCHIVE)),
        lambda file: repacked(file(INSPECT_ARCHIVE), without=["reductions.json"]),
    ],
)
def test_inspect_averages_the_epochs_of_an_item(file, log):
    match, includes = read(log(file))
    assert (match.benchmark, match.metric, match.value, match.n) == ("doubles", "accuracy", 0.5, 3)
    assert (match.is_main, includes.is_main) == (True, False)
    assert match.error == pytest.approx(0.5 / math.sqrt(3))
    assert basics(match) == {"extractor": "match", "limit": "3", "version": "3", "samples": "2"}
    assert outcomes(match) == {"What is 1 + 1?": 1, "What is 2 + 2?": 0.5, "What is 3 + 3?": 0}
    assert outcomes(includes)["What is 3 + 3?"] == 0.5


def test_an_unfinished_inspect_log_says_why_it_has_no_score(file):
    with pytest.raises(RuncardError, match="was cancelled"):
        read(changed(file(INSPECT_JSON), lambda log: log.update(status="cancelled", results=None)))
    with pytest.raises(RuncardError, match="has not finished"):
        read(repacked(file(INSPECT_ARCHIVE), without=["header.json"]))


def test_inspects_headline_is_the_main_score(file):
    path = changed(file(INSPECT_JSON), lambda log: log["results"]["headline"].update(score="includes"))
    assert main_scores(path)["doubles"].protocol["extractor"] == "includes"


@pytest.mark.parametrize(
    ("spec", "subject", "private"),
    [
        (
            {"model": "hf/local", "model_args": {"model_path": "/home/someone/m"}},
            ["/home/someone/m"],
            "someone",
        ),
        ({"model": "vllm/Qwen/Qwen3-8B:lab/lora@v2"}, ["lab/lora", "Qwen/Qwen3-8B", "v2"], "lab"),
        ({"model": "openai/ft:gpt-4o:lab::1"}, ["ft:gpt-4o:lab::1"], "lab"),
        ({"revision": {"origin": "git@git.example:lab/evals.git"}}, ["model"], "lab"),
    ],
)
def test_inspect_names_the_weights_and_their_owner(file, spec, subject, private):
    score = main_scores(changed(file(INSPECT_JSON), lambda log: log["eval"].update(spec)))["doubles"]
    assert score.subject == Subject(*subject)
    assert private in score.private


def test_items_that_inspect_numbered_after_shuffling_are_known_by_their_question(file):
    def keys_under(ids):
        path = file(INSPECT_JSON).with_name("shuffled.log")
        text = file(INSPECT_JSON).read_text().replace('"shuffled": false', '"shuffled": true')
        for old, new in zip(("q1", "q2", "q3"), ids):
            text = text.replace(f'"{old}"', str(new))
        path.write_text(text)
        items = main_scores(path)["doubles"].items
        return dict(zip(items.questions.of(items.keys), items.keys))

    assert keys_under([1, 2, 3]) == keys_under([3, 1, 2])


def test_evalscope_takes_the_model_and_the_protocol_from_its_config(file):
    scores = main_scores(file(EVALSCOPE))
    total = scores["sums"]
    assert (total.subject.model, total.private) == ("/home/someone/runs/grpo/checkpoint-40", {"someone"})
    assert basics(total) == {"shots": "0", "split": "test", "limit": "3", "samples": "2"}
    assert (total.value, total.n, len(total.items), total.time) == (0.5, 5, 5, "2026-01-02T03:04:05")
    assert outcomes(scores["sums:hard"]) == {"What is hard sum 0?": 0, "What is hard sum 1?": 0.5}


def test_evalscope_reviews_go_only_to_the_subsets_that_they_cover(file):
    hard = file("evalscope/*/reviews/*/*hard.jsonl")
    write_rows(hard, rows_of(hard)[:3])
    found = {name: (score.n, score.items is not None) for name, score in main_scores(file(EVALSCOPE)).items()}
    assert found == {"sums": (5, False), "sums:easy": (3, True), "sums:hard": (2, False)}


def test_evalscope_without_a_config_still_counts_items_and_not_samples(file):
    file("evalscope/*/configs/*").unlink()
    total = main_scores(file(EVALSCOPE))["sums"]
    assert (total.subject.model, total.n, basics(total)) == ("checkpoint-40", 5, {})


def test_a_setting_on_which_evalscopes_configs_disagree_is_unknown(file):
    config = file("evalscope/*/configs/*")
    config.with_name("task_config.yaml").write_text(config.read_text().replace("limit: 3", "limit: 9"))
    assert basics(main_scores(file(EVALSCOPE))["sums"]) == {"shots": "0", "split": "test", "samples": "2"}


def test_items_that_evalscope_shuffled_do_not_share_keys_with_those_in_order(file):
    before = main_scores(file(EVALSCOPE))["sums"].items.keys
    replace_in(file("evalscope/*/configs/*"), "shuffle: false", "shuffle: true")
    assert not set(before) & set(main_scores(file(EVALSCOPE))["sums"].items.keys)


def test_evalscopes_second_schema(file):
    def upgrade(report):
        (accuracy,) = report["metrics"]
        del accuracy["name"]
        accuracy["identity"] = report["primary_metric_identity"] = {"name": "accuracy", "aggregation": "mean"}
        best_of = {"name": "accuracy", "aggregation": "pass_at_k", "dimensions": {"k": 2}}
        delay = {"identity": {"name": "delay", "aggregation": "mean"}, "score": 2.5, "num": 10}
        delay["semantics"] = {"direction": "lower_is_better"}
        report["metrics"] = [delay, {"identity": best_of, "score": 0.8, "num": 5}, accuracy]

    delay, best_of, accuracy, *_ = read(changed(file(EVALSCOPE), upgrade))
    assert (delay.lower_is_better, delay.scale, delay.is_main) == (True, Scale.OTHER, False)
    assert (best_of.metric, best_of.n, best_of.items) == ("accuracy (pass_at_k, k=2)", 5, None)
    assert (accuracy.metric, accuracy.is_main, len(accuracy.items)) == ("accuracy", True, 5)


def test_evalscopes_early_reviews(file):
    file("evalscope/*/configs/*").unlink()
    replace_in(file(EVALSCOPE), "mean_acc", "AverageAccuracy")
    rows = [
        {"raw_input": {"question": f"Q{at}"}, "choices": [{"review": {"result": at == 0}}]} for at in range(4)
    ]
    write_rows(file("evalscope/*/reviews/*/*hard.jsonl"), rows)
    assert outcomes(main_scores(file(EVALSCOPE))["sums:hard"]) == {"Q0": 1, "Q1": 0, "Q2": 0, "Q3": 0}


def task_setting(**settings):
    return lambda content: content["configs"]["echo"].setdefault("generation_kwargs", {}).update(settings)


@pytest.mark.parametrize(
    ("change", "is_like"),
    [
        (lambda content: content.update(chat_template="{{ private words }}"), False),
        (lambda content: content.update(system_instruction="private words"), False),
        (task_setting(max_gen_toks=4096), False),
        (task_setting(do_sample=True, temperature=0.6), False),
        (task_setting(until=["private words"]), False),
        (task_setting(do_sample=False, temperature=0.0, top_p=0.9, seed=3), True),
    ],
)
def test_lm_eval_compares_only_what_was_asked_in_the_same_way(file, change, is_like):
    path = changed(file(LM_EVAL), task_setting(until=["\n"]))
    changed(path, lambda content: content.update(chat_template=None, system_instruction=None))
    before = main_scores(path)["echo"]
    after = main_scores(changed(path, change))["echo"]
    assert before.is_like(after) == is_like
    assert "private" not in str(after.protocol)


def test_each_model_may_have_its_own_chat_template_and_a_group_has_that_of_its_tasks(file):
    def group(template):
        path = changed(file(LM_EVAL), lambda content: content.update(chat_template=template))
        return main_scores(path)["sums"]

    assert group("A").is_like(group("B")) and not group("A").is_like(group(None))


@pytest.mark.parametrize(
    ("arguments", "subject"),
    [
        ("subfolder=checkpoint-100", Subject("lab/m/checkpoint-100")),
        ("gguf_file=m-Q4.gguf", Subject("lab/m/m-Q4")),
        ("load_in_4bit=True", Subject("lab/m", label="m-4bit")),
        ("load_in_4bit=False", Subject("lab/m")),
        ("revision=200", Subject("lab/m", step=200)),
    ],
)
def test_lm_eval_tells_the_weights_of_one_repository_apart(file, arguments, subject):
    stated = f"pretrained=lab/m,{arguments}"
    path = changed(file(LM_EVAL), lambda content: content["config"].update(model_args=stated))
    assert read(path)[0].subject == subject


def test_a_group_of_equal_weights_goes_by_its_error_and_not_its_count(file):
    def unweighted(content):
        results = content["results"]
        results["plus"].update({"acc,none": 0.2, "acc_stderr,none": 0.2})
        results["minus"].update({"acc,none": 0.6, "acc_stderr,none": 0.3})
        results["sums"].update({"acc,none": 0.4, "acc_stderr,none": 0.01})

    scores = read(changed(file(LM_EVAL), unweighted))
    (group,) = [score for score in scores if (score.benchmark, score.metric) == ("sums", "acc")]
    assert (group.n, group.items, group.protocol["items"]) == (None, None, "8")
    assert group.error == pytest.approx(math.sqrt(0.13) / 2)


def test_a_limit_below_1_is_a_share(file):
    scores = main_scores(changed(file(LM_EVAL), lambda content: content["config"].update(limit=0.1)))
    assert (scores["echo"].protocol["limit"], scores["sums"].protocol["limit"]) == ("4", "10%")


def test_the_filter_that_a_task_lists_first_is_the_main_one(tmp_path):
    content = {
        "results": {"votes": {"exact_match,maj@8": 0.7, "exact_match,score-first": 0.5}},
        "configs": {"votes": {"filter_list": [{"name": "score-first"}, {"name": "maj@8"}]}},
    }
    (tmp_path / "results.json").write_text(json.dumps(content))
    assert main_scores(tmp_path / "results.json")["votes"].value == 0.5


def test_other_questions_are_not_compared_but_shuffled_choices_are(file):
    before, samples = main_scores(file(LM_EVAL))["echo"], file("lm-eval/*/samples_echo_*")
    replace_in(samples, '"doc_hash": "', '"doc_hash": "0')
    assert before.is_like(main_scores(file(LM_EVAL))["echo"])
    replace_in(samples, "Say ", "Spell ")
    after = main_scores(file(LM_EVAL))["echo"]
    columns = columns_of([Evaluation(before, "a"), Evaluation(after, "b")])
    assert [column.label for column in columns] == ["echo (question set 1)", "echo (question set 2)"]


@pytest.mark.parametrize(("names", "is_like"), [("dcba", True), ("abxy", False), ("0123", True)])
def test_items_that_overlap_in_part_are_other_questions(names, is_like):
    def score(names):
        return Score("f", "sums", "acc", 0.5, Scale.SHARE, n=4, items=items_of(list(names), [0, 1, 0, 1]))

    assert score("abcd").is_like(score(names)) == is_like


@pytest.mark.parametrize(("combined_by", "error"), [("mean", 0.003), ("MatthewsCorrCoef()", 0.0949)])
def test_lightevals_bootstrapped_error_is_the_spread_of_its_draws(tmp_path, combined_by, error):
    content = {
        "config_general": {"model_name": "m"},
        "results": {"cola|0": {"mcc": 0.4, "mcc_stderr": 0.003}},
        "config_tasks": {"cola|0": {"metrics": [{"metric_name": "mcc", "corpus_level_fn": combined_by}]}},
    }
    (tmp_path / "r.json").write_text(json.dumps(content))
    assert read(tmp_path / "r.json")[0].error == pytest.approx(error, abs=1e-4)


def test_lightevals_ids_start_again_in_each_split_and_its_results_may_lie_elsewhere(file):
    path = file(LIGHTEVAL)
    rows = [{"doc": {"id": str(at % 2), "query": f"Q{at}"}, "metric": {"em": min(at, 1)}} for at in range(3)]
    write_details(path, "sums:plus|5", rows)
    (path.parents[3] / "elsewhere").mkdir()
    moved = path.rename(path.parents[3] / "elsewhere" / path.name)
    assert outcomes(main_scores(moved)["sums:plus"]) == {"Q0": 0, "Q1": 1, "Q2": 1}


@pytest.mark.parametrize(
    "settings", [{"system_prompt": "Be brief."}, {"generation_parameters": {"max_new_tokens": 64}}]
)
def test_lighteval_compares_only_what_was_asked_in_the_same_way(file, settings):
    def average(**stated):
        def change(content):
            content["config_general"]["model_config"].update(stated)
            for config in content["config_tasks"].values():
                config["metrics"][0]["category"] = "GENERATIVE"

        return main_scores(changed(file(LIGHTEVAL), change))["sums"]

    assert not average(system_prompt=None, generation_parameters={}).is_like(average(**settings))


def test_averages_of_other_subtasks_are_not_alike(file):
    before = main_scores(file(LIGHTEVAL))["sums"]
    replace_in(file(LIGHTEVAL), "sums:minus", "sums:times")
    assert not before.is_like(main_scores(file(LIGHTEVAL))["sums"])


@pytest.mark.parametrize(
    ("change", "is_like"),
    [
        (lambda log: log["eval"].update(task_args={"subject": "law"}), False),
        (lambda log: log["eval"].update(model_generate_config={"max_tokens": 64}), False),
        (lambda log: log["eval"].update(model_generate_config={"max_connections": 64}), True),
        (lambda log: [sample.update(input=f"Other {sample['id']}") for sample in log["samples"]], False),
    ],
)
def test_inspect_compares_only_the_same_questions_asked_in_the_same_way(file, change, is_like):
    before = read(file(INSPECT_JSON))[0]
    assert before.is_like(read(changed(file(INSPECT_JSON), change))[0]) == is_like


def test_inspects_errored_samples_are_counted(file):
    assert read(file(INSPECT_JSON))[0].unmarked == 0
    score = read(changed(file(INSPECT_JSON), lambda log: log["results"].update(total_samples=10)))[0]
    assert (score.n, score.unmarked) == (3, 2)


def test_a_clustered_error_counts_before_the_items(file):
    clustered = {"name": "stderr", "value": 0.4, "params": {"cluster": "passage"}}
    path = changed(
        file(INSPECT_JSON), lambda log: log["results"]["scores"][0]["metrics"].update(stderr2=clustered)
    )
    match, _ = read(path)
    assert (match.error, match.n, match.items) == (0.4, None, None)


def test_inspects_groups_are_subtasks(file):
    def group(log):
        parameters = {"metric": {"type": "metric", "name": "accuracy", "params": {}}, "group_key": "level"}
        log["results"]["scores"][0]["metrics"] = {
            name: {"name": name, "value": value, "params": parameters}
            for name, value in {"easy": 0.75, "hard": 0, "all": 0.5}.items()
        }
        del log["results"]["headline"]
        for sample in log["samples"]:
            sample["metadata"] = {"level": "hard" if sample["id"] == "q3" else "easy"}

    scores = main_scores(changed(file(INSPECT_JSON), group))
    assert {name: (score.metric, score.value, score.n, score.part_of) for name, score in scores.items()} == {
        "doubles": ("accuracy", 0.5, 3, ""),
        "doubles:easy": ("accuracy", 0.75, 2, "doubles"),
        "doubles:hard": ("accuracy", 0, 1, "doubles"),
    }


@pytest.mark.parametrize(("subset", "benchmark"), [("easy", "sums:easy"), ("default", "sums")])
def test_evalscopes_lone_subset_keeps_its_name(file, subset, benchmark):
    def keep_one(report):
        (metric,) = report["metrics"]
        metric.update(score=0.5, num=6, categories=[{"subsets": [{"name": subset, "score": 0.5, "num": 6}]}])

    (score,) = read(changed(file(EVALSCOPE), keep_one))
    assert (score.benchmark, score.part_of) == (benchmark, "")


def test_evalscopes_pass_at_1_has_items(file):
    def as_pass_at_1(report):
        (metric,) = report["metrics"]
        del metric["name"]
        metric.update(identity={"name": "acc", "aggregation": "pass_at_k", "dimensions": {"k": 1}}, num=5)
        for category in metric["categories"]:
            for subset in category["subsets"]:
                subset["num"] //= 2

    assert len(main_scores(changed(file(EVALSCOPE), as_pass_at_1))["sums"].items) == 5


def test_a_second_run_of_an_inspect_task_is_of_the_same_model(file, tmp_path):
    log, folder = json.loads(file(INSPECT_JSON).read_text()), tmp_path / "logs"
    folder.mkdir()
    for day, random_id in ((1, "kZbinN8ZmQicViPdDusQHy"), (2, "g7eCgwJxfUp68TwPFyr24w")):
        log["eval"].update(model="hf/tuned", created=f"2026-01-0{day}T03:04:05+00:00")
        log["results"]["scores"][0]["metrics"]["accuracy"]["value"] = day / 4
        (folder / f"2026-01-0{day}T03-04-05+00-00_doubles_{random_id}.json").write_text(json.dumps(log))
    found = evaluations_of([read(path)[0] for path in sorted(folder.iterdir())], [], ScoreSettings())
    assert [(scored.model, scored.is_spare) for scored in found] == [("tuned", True), ("tuned", False)]
