import math
import re
from unittest import mock

import pytest
from support import EXAMPLES, check, learning, only_run, rows_of, runcard, state_text, write, write_run

import runcard as api
from runcard.read.logs import trainer_state

CLEAN = state_text(rows_of(loss=[3.25, 2.125, 1.0625]), max_steps=400)
PASTED = {
    "title": f"trainer_state.json\n\n{CLEAN}",
    "one line": " ".join(CLEAN.split()),
    "table": "".join(f"| {line.strip()} |\n" for line in CLEAN.splitlines()) + "|\n|\n",
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "fenced": f"```json\n{CLEAN}\n```\n",
    "no-break spaces": CLEAN.replace("  ", "\xa0\xa0"),
}


@pytest.mark.parametrize("form", PASTED)
def test_pasted_file_reads_like_the_clean_one(tmp_path, form):
    pasted = only_run(write(tmp_path / "pasted" / "mine.txt", PASTED[form]).parent)
    clean = only_run(write(tmp_path / "mine" / "trainer_state.json", CLEAN).parent)
    assert pasted | {"source": "."} == clean


def test_a_cut_at_any_byte_never_gives_a_wrong_number(tmp_path):
    lengths = set()
    for end in range(len(CLEAN) - 1):
        path = write(tmp_path / "trainer_state.json", CLEAN[:end])
        try:
            (run,) = api.load(path)
        except api.RuncardError:
            continue
        losses = run.history["loss"].tolist()
        assert losses == [3.25, 2.125, 1.0625][: CLEAN[:end].count("}")]
        assert run.planned_steps in (None, 400)
        assert "cut off" in str(run.warnings[0])
        lengths.add(len(losses))
    assert lengths == {1, 2, 3}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (state_text([]), "history is empty"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS"),
        (CLEAN.replace("2.125", "oops"), "broken: expected value at line 9"),
        ("", "file is empty"),
        ('{"a": 1}', "no `log_history`"),
    ],
)
def test_unreadable_log_is_listed_and_the_rest_builds(tmp_path, content, cause):
    write(tmp_path / "runs/bad/trainer_state.json", content)
    write_run(tmp_path / "runs/good", learning())
    summary = check(tmp_path / "runs")
    assert [run["name"] for run in summary["runs"]] == ["good"]
    assert summary["skipped"][0]["source"] == "bad/trainer_state.json"
    assert cause in summary["skipped"][0]["reason"]
    strict = runcard("build", tmp_path / "runs", "-o", tmp_path / "site", "--strict")
    assert (strict.status, cause in strict.err) == (1, True)
    assert re.sub("`(.*)`", r"<code>\1</code>", cause) in (tmp_path / "site/index.html").read_text()
    assert runcard("check", tmp_path / "runs/bad").status == 2


def test_odd_values(tmp_path):
    values = [1.0, math.nan, None, math.inf, "2.5", "n/a", [1], True, 3]
    rows = [{"step": step, "kl": value, "text": "hello"} for step, value in enumerate(values)]
    run = only_run(write_run(tmp_path, rows))
    assert list(run["metrics"]) == ["kl"]
    assert {"count": 3, "non_finite": 3, "first": 1, "last": 3}.items() <= run["metrics"]["kl"].items()
    assert "not numbers" in run["warnings"][0]


def test_closing_row_gives_totals_and_a_last_reward(tmp_path):
    closing = {"step": 7, "reward": 9.0, "train_loss": 0.1, "train_runtime": 12.5, "total_flos": 0.0}
    run = only_run(write_run(tmp_path, [*rows_of(3, reward=[1, 2], num_tokens=[50, 90]), closing]))
    assert set(run["metrics"]) == {"reward", "num_tokens"}
    assert (run["metrics"]["reward"]["last"], run["runtime_seconds"], run["tokens"]) == (9, 12.5, 90)


def test_evaluation_sets_stay_apart_though_trl_does_not_name_them(tmp_path):
    def evaluation(name, reward):
        timing = {f"eval_{name}_runtime": 1.0, f"eval_{name}_samples_per_second": 1.0}
        return {"step": 2, "eval_reward": reward, **timing}

    old_style = {"step": 1, "eval_runtime": 1.0, "eval_loss": 0.1, "reward": 7.0}
    rows = [*rows_of(reward=[1, 2]), old_style, evaluation("math", 0.25), evaluation("code", 0.75)]
    last = {key: metric["last"] for key, metric in only_run(write_run(tmp_path, rows))["metrics"].items()}
    assert {
        "reward": 2,
        "eval_reward": 7,
        "eval_math_reward": 0.25,
        "eval_code_reward": 0.75,
    }.items() <= last.items()


def test_checkpoints_are_one_run_and_only_the_last_is_parsed(tmp_path):
    for step in (9, 20, 100):
        write_run(tmp_path / f"deep/down/checkpoint-{step}", learning(100)[:step])
    with mock.patch.object(trainer_state, "read", wraps=trainer_state.read) as read:
        run = only_run(tmp_path)
    assert (run["source"], run["last_step"], run["warnings"], read.call_count) == ("deep/down", 100, [], 1)


def test_reused_folder_is_reported(tmp_path):
    write_run(tmp_path / "checkpoint-50", learning(50, seed=1))
    write_run(tmp_path / "checkpoint-500", [row | {"step": row["step"] * 100} for row in learning(5)])
    run = only_run(tmp_path)
    assert run["metrics"]["reward"]["count"] == 50
    assert "reused" in run["warnings"][0] and "checkpoint-500" in run["warnings"][0]


def test_broken_newest_checkpoint_falls_back_to_the_one_before(tmp_path):
    write_run(tmp_path / "checkpoint-60", learning())
    write(tmp_path / "checkpoint-70/trainer_state.json", "")
    summary = check(tmp_path)
    assert (summary["runs"][0]["last_step"], len(summary["skipped"])) == (60, 1)


def test_history_is_a_dataframe_by_step():
    runs = {run.name: run for run in api.load(EXAMPLES)}
    history = runs["reasoning"].history
    assert history.index.name == "step"
    assert history.count()[["reward", "loss", "eval_loss"]].tolist() == [180, 188, 9]


def test_a_flag_far_into_a_long_history_is_no_number(tmp_path):
    rows = [{"step": step, "loss": 1 / step, "reward": step / 2500} for step in range(1, 2501)]
    rows[2200]["loss"] = True
    run = only_run(write_run(tmp_path / "run", rows))
    assert (run["metrics"]["loss"]["count"], run["metrics"]["reward"]["count"]) == (2499, 2500)
    assert run["metrics"]["reward"]["last"] == 1
