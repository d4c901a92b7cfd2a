"""What the names of scores, benchmarks and reward functions mean. Each table's examples are its tests."""

import re
from pathlib import PurePath

import pytest

from runcard.model.score import Scale
from runcard.names.benchmarks import benchmark_in_path, benchmark_named, words_of
from runcard.names.metrics import functions, headings
from runcard.names.metrics.describe import describe
from runcard.names.metrics.headings import Heading, heading_of
from runcard.names.metrics.scores import (
    BENCHMARK_METRICS,
    FURTHER_METRICS,
    METRICS,
    metric_spelled,
    metrics_in,
    spelled,
)
from runcard.names.metrics.table import DOWN, NEITHER, UP
from runcard.names.words import key_words
from runcard.read.scores.tools import measures


def named(metric):
    return metric.name


@pytest.mark.parametrize("metric", BENCHMARK_METRICS, ids=named)
def test_the_name_of_a_benchmarks_metric_heads_a_score(metric):
    assert metric_spelled(heading_of(spelled(metric.example)).metric.lower()) is metric


@pytest.mark.parametrize("metric", FURTHER_METRICS, ids=named)
def test_a_further_metric_is_known_but_heads_no_score(metric):
    assert metric in metrics_in(metric.example) or describe(metric.example).direction == metric.direction
    assert heading_of(spelled(metric.example)) is None


def test_a_spelling_has_one_meaning_and_one_direction():
    spellings = [(spelling, metric) for metric in METRICS for spelling in metric.spellings.split()]
    assert len(dict(spellings)) == len(spellings)
    for spelling, metric in spellings:
        assert spelled(spelling) == spelling
        assert measures.is_lower_better(spelling) == (metric.direction == DOWN), spelling
        if metric.direction != NEITHER:
            assert describe(f"eval_{spelling}").direction == metric.direction, spelling


@pytest.mark.parametrize("key", ["avg_100", "pass@1_stderr", "loss_em", "format_match", "score"])
def test_a_logged_key_that_only_looks_like_a_score_has_no_direction(key):
    assert describe(key).direction == NEITHER


@pytest.mark.parametrize(
    ("name", "scale", "direction"),
    [
        ("AveragePass@1", Scale.SHARE, UP),
        ("avg@n:n=64", Scale.SHARE, UP),
        ("bleu_acc", Scale.SHARE, UP),
        ("error_detection", Scale.SHARE, UP),
        ("mean_Rouge-L-R", Scale.OTHER, UP),
        ("bleu4_score", Scale.OTHER, UP),
        ("rmse", Scale.OTHER, DOWN),
        ("loss_per_token", Scale.OTHER, DOWN),
    ],
)
def test_a_tools_metric_is_known_by_its_words(name, scale, direction):
    assert measures.scale_of(name, 0.5, is_mean=True) is scale
    assert measures.is_lower_better(name) == (direction == DOWN)


@pytest.mark.parametrize(
    ("table", "holds"),
    [
        (headings.NO_SCORE, lambda key: heading_of(key) is None),
        (headings.OF_TRAINING, headings.is_of_training),
        (headings.OF_A_MODEL, headings.names_model),
        (headings.BY_VOTE, lambda key: heading_of(key) == Heading("maj@k")),
        (headings.VARIANT, lambda key: heading_of(key) == Heading(key)),
        (headings.NEUTRAL, lambda key: heading_of(key) == Heading("accuracy")),
    ],
)
def test_the_words_around_a_metric(table, holds):
    for words, example in table.items():
        assert any(word in example for word in words.split()), example
        assert holds(example), example


@pytest.mark.parametrize(("table", "is_form"), [(functions.OF_FORM, True), (functions.OF_THE_TASK, False)])
def test_what_a_reward_function_pays_for(table, is_form):
    for pattern, example in table.items():
        assert any(re.fullmatch(pattern, word) for word in key_words(example)), example
        assert functions.pays_for_form(example) == is_form, example
        assert functions.measures_correctness(example) != is_form, example


@pytest.mark.parametrize(
    ("key", "spelling"),
    [("Pass at 1 (%)", "pass@1_pct"), ("numQuestions", "num_questions"), ("LoRA", "lora")],
)
def test_one_spelling_for_a_heading(key, spelling):
    assert spelled(key) == spelling


@pytest.mark.parametrize(
    "home", ["/home/quokka", "/fsx/quokka", "C:\\Users\\Ada Quokka", "/scratch/lab/home/quokka@lab.example"]
)
def test_a_user_gives_no_name_to_a_benchmark(home):
    assert benchmark_named(f"{home}/test.jsonl").name == ""
    assert benchmark_named(f"{home}/gsm8k/test.jsonl").name == "gsm8k"


def test_dots_and_pluses_in_the_names_of_benchmarks():
    assert benchmark_in_path(PurePath("eval/gsm8k.2025-01-01.json")) == "gsm8k"
    assert benchmark_named("HumanEval+").name == "humaneval_plus"
    assert words_of("C++") != words_of("C")
