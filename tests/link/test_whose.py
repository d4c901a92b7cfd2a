"""Printed scores, stages, late seeds and stray baselines, and the settings that overrule them."""

import pytest
from support import learning, write, write_run

from runcard.common.errors import RuncardError
from runcard.config.settings import ScoreSettings
from runcard.config.writing import merged, toml_text
from runcard.link.scores.linking import link_scores
from runcard.link.scores.tying import evaluations_of
from runcard.model.decision import Certainty
from runcard.model.run import Run
from runcard.model.score import Printed, Scale, Score, Subject
from runcard.pipeline import Job, understand

TABLE = "model,gsm8k\nstart,0.1\nwarm,0.2\nmain,0.3\nother,0.4\n"
FIRST, SECOND = "book (training 1)", "book"


def project_of(folder, settings=""):
    write(folder / "runcard.toml", settings)
    return understand(Job([folder]))


@pytest.mark.parametrize(
    ("printed", "trainings", "owners"),
    [
        ([("", 0), ("", 1), ("", 2)], 2, ["base", FIRST, SECOND]),
        ([("Qwen3-4B", 0), ("Qwen3-4B", 2)], 2, ["base", SECOND]),
        ([("base", 2), ("mine", 2)], 2, ["base", SECOND]),
        # A summary at the end, two scores with no names, and a training that became no run.
        ([("sft", 2), ("grpo", 2)], 2, [None, None]),
        ([("", 2), ("", 2)], 2, [None, None]),
        ([("mine", 2)], 3, [None]),
    ],
)
def test_whose_a_printed_score_is(printed, trainings, owners):
    runs = [Run(SECOND, "book.ipynb"), Run(FIRST, "book.ipynb", training=1)]
    scores = [
        Score(
            "book.ipynb",
            "sums",
            "accuracy",
            at / 10,
            Scale.SHARE,
            Subject(label=label),
            printed=Printed(before, trainings, at),
        )
        for at, (label, before) in enumerate(printed)
    ]
    found = evaluations_of(scores, runs, ScoreSettings())
    assert ["base" if scored.is_base else scored.run for scored in found] == owners
    assert not any(scored.is_spare for scored in found)


def test_stages_reach_back_to_the_base_model(tmp_path):
    write(tmp_path / "results.csv", "model,gsm8k\nbase,0.1\nsft,0.2\ndpo,0.3\n")
    assert project_of(tmp_path).earlier_stages == {"dpo": "sft", "sft": "base"}


def test_each_row_can_be_declared(tmp_path):
    write(tmp_path / "results.csv", TABLE)
    write_run(tmp_path / "ours", learning())
    models = {
        "start": {"is_base": True},
        "warm": {"name": "SFT"},
        "results.csv: main": {"run": "ours", "step": 40, "trained_from": "SFT"},
        "other": {"base": ""},
    }
    project = project_of(tmp_path, toml_text({"benchmarks": {"models": models}}))
    assert [(score.model, score.step) for score in project.scores] == [
        ("start", None),
        ("SFT", None),
        ("ours", 40),
        ("other", None),
    ]
    assert {score.model: base.model for score, base in project.bases.items()} == {
        "SFT": "start",
        "ours": "start",
    }
    assert project.earlier_stages == {"ours": "SFT", "SFT": "start"}


def test_all_fixes_can_stand_in_one_file(tmp_path):
    for size in ("1B", "7B"):
        write_run(tmp_path / size / "output", learning(seed=int(size[0])))
        write(tmp_path / size / "results.csv", f"model,gsm8k\nbefore,0.{size[0]}\nafter,0.{size[0]}5\n")

    def answers(project):
        asked = [decision for decision in project.decisions if decision.question in ("owner", "role", "base")]
        return asked, [(decision.subject, decision.answer) for decision in asked]

    guessed, before = answers(project_of(tmp_path))
    declared, after = answers(project_of(tmp_path, toml_text(merged(decision.fix for decision in guessed))))
    assert after == before and ("7B/output", "7B/before") in after
    assert {decision.certainty for decision in declared} == {Certainty.DECLARED}


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ("benchmarks.models.mian.step = 3", "no model with scores matches 'mian'"),
        ("[benchmarks.models.main]", "says nothing"),
        ('benchmarks.models.main.base = "gone"', "matches 'gone'"),
        ('benchmarks.models.main = { run = "ours", name = "x" }', "Remove its `name`"),
        ('runs.ours.trained_from = "gone"', "no run or model matches 'gone'"),
        ('runs.gone.trained_from = "ours"', "matches 'gone'"),
        ('runs.ours.trained_from = "main"\nbenchmarks.models.main.trained_from = "ours"', "no earlier stage"),
        ('benchmarks.files."ours/trainer_state.json".step = 3', "has no effect"),
    ],
)
def test_a_setting_with_no_effect_is_an_error(tmp_path, settings, error):
    write(tmp_path / "results.csv", TABLE)
    write_run(tmp_path / "ours", learning())
    with pytest.raises(RuncardError, match=error):
        project_of(tmp_path, settings)


@pytest.mark.parametrize(
    ("first", "sizes"),
    [
        ("learning_rate: 2e-4\nseed: 1", [3]),
        ("learning_rate: 2e-4", [1, 2]),
        ("learning_rate: 3e-4\nseed: 1", [1, 2]),
    ],
)
def test_a_first_seed_may_have_none_in_its_name(tmp_path, first, sizes):
    configs = {
        "a": first,
        "a_seed2": 'learning_rate: "2e-4"\nseed: 2',
        "a_seed3": "learning_rate: 0.0002\nseed: 3",
    }
    for seed, (name, config) in enumerate(configs.items()):
        write_run(tmp_path / name, learning(seed=seed))
        write(tmp_path / name / "config.yaml", config)
    assert sorted(len(group.runs) for group in project_of(tmp_path).groups) == sizes


@pytest.mark.parametrize(("name", "is_shared"), [("baseline", True), ("misc/smoke/baseline", False)])
def test_a_baseline_stays_in_its_folder(tmp_path, name, is_shared):
    for seed, run in enumerate(("first/a", "first/b", "second/x", "second/y", name)):
        write_run(tmp_path / run, learning(seed=seed))
    assert [group.name for group in project_of(tmp_path).baselines.groups] == ([name] if is_shared else [])


@pytest.mark.parametrize(("second", "has_base"), [("books/two.ipynb", True), ("other/two.ipynb", False)])
def test_the_only_base_model_serves_the_notebooks_beside_its_own(second, has_base):
    runs = [Run("one", "books/one.ipynb"), Run("two", second)]
    printed = [("books/one.ipynb", 0, 0.1), ("books/one.ipynb", 1, 0.2), (second, 1, 0.3)]
    scores = [
        Score(source, "sums", "accuracy", value, Scale.SHARE, printed=Printed(before, 1, before))
        for source, before, value in printed
    ]
    linked = link_scores(scores, runs, ScoreSettings(), ())
    assert ("two" in {score.run for score in linked.bases}) == has_base
