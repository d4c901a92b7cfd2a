"""What a run's page leaves out or folds."""

import json

import pytest
from support import learning, rows_of, write, write_run

import runcard as api


def page_of(tmp_path, rows):
    write_run(tmp_path / "runs/a", rows)
    api.build(tmp_path / "runs", tmp_path / "site")
    return (tmp_path / "site/run-a.html").read_text()


def folded(page, slug):
    return page.split(f'id="run-a--{slug}"><summary>')[1].partition("</details>")[0]


def test_captions_are_said_once_and_dull_metrics_are_folded(tmp_path):
    rising = [0.1, 0.2, 0.4]
    rows = rows_of(20, eval_runtime=[3, 4, 5], clip_ratio__odd=rising, clip_ratio__even=rising, beta=[1] * 3)
    page = page_of(tmp_path, learning() + rows)
    assert page.count("The share of tokens whose ratio was clipped on this side.") == 1
    constants, speeds = (folded(page, slug) for slug in ("constants", "speeds"))
    assert "<dt>beta</dt>" in constants and "<dt>eval_runtime</dt><dd>3 to 5" in speeds
    assert "Speed, not quality." not in page


@pytest.mark.parametrize(
    ("version", "said"),
    [
        (None, "differ: within a group up to TRL"),
        ("0.19.1", "differ within a group."),
        ("1.2.0", "differ over the batch."),
    ],
)
def test_a_known_release_needs_no_caveat_on_others(tmp_path, version, said):
    write(tmp_path / "runs/a/config.json", json.dumps({"learning_rate": 1e-5, "trl_version": version}))
    rewards = [step / 60 for step in range(60)]
    parts = {"rewards/a/mean": rewards, "rewards/b/mean": [reward**2 for reward in rewards]}
    page = page_of(tmp_path, rows_of(reward=[r + r**2 for r in rewards], reward_std=rewards, **parts))
    assert said in page and ("TRL 0.27 to 0.29" in page) == (version is None)


def test_a_log_that_rules_releases_out_needs_no_caveat_either(tmp_path):
    settings = {"learning_rate": 1e-5, "multi_objective_aggregation": "sum_then_normalize"}
    write(tmp_path / "runs/a/config.json", json.dumps(settings))
    rewards = [step / 60 for step in range(60)]
    parts = {"rewards/a/mean": rewards, "rewards/b/mean": [reward**2 for reward in rewards]}
    page = page_of(tmp_path, rows_of(reward=[r + 2 * r**2 for r in rewards], reward_std=rewards, **parts))
    assert "differ over the batch." in page and "From an exact fit" in page and "TRL 0." not in page


def test_a_score_from_one_step_is_a_row_and_no_chart(tmp_path):
    for folder, accuracy in {"base": 0.25, "a": 0.5}.items():
        score = {"benchmark": "gsm8k", "accuracy": accuracy, "total": 400}
        write(tmp_path / f"runs/{folder}/eval_gsm8k.json", json.dumps(score))
    section = page_of(tmp_path, learning()).partition('id="run-a--benchmarks"')[2].partition("<h2")[0]
    assert "<td>25.0%<td>50.0%<td>45.1 to 54.9<td>400<td>60" in section and "<figure" not in section
