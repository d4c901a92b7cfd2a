"""Files that would add runs which never were."""

import json

import numpy as np
import pytest
from support import check, learning, only_run, state_text, table_text, write, write_run

REWARDS = np.random.default_rng(0).uniform(0.2, 0.8, 61).round(3)


def verl_log(first, last, rewards=REWARDS, *, timed=False):
    lines = []
    for step in range(first, last + 1):
        seconds = f" - timing_s/step:{30 + rewards[-step]:.3f}" if timed else ""
        lines.append(f"step:{step} - critic/score/mean:{rewards[step]:.3f}{seconds}\n")
    return "".join(lines)


def names(folder):
    return sorted(run["name"] for run in check(folder)["runs"])


def test_logs_that_are_parts_of_a_neighbour_are_its_copies(tmp_path):
    for name, last in (("final", 40), ("inflight", 26), ("metrics_only", 26)):
        write(tmp_path / f"{name}.log", verl_log(1, last, timed=True))
    assert names(tmp_path) == ["final"]


def test_a_prefix_needs_no_times_but_a_whole_twin_does(tmp_path):
    for name, last in (("a", 40), ("a_early", 20), ("b", 40)):
        write(tmp_path / f"{name}.log", verl_log(1, last))
    assert names(tmp_path) == ["a", "b"]


@pytest.mark.parametrize("start", [11, 21])
def test_a_log_that_was_put_aside_is_joined_with_its_resumption(tmp_path, start):
    write(tmp_path / "train_v2.pre_resume_step20.log", verl_log(1, 29))
    write(tmp_path / "train_v2_resume_from20.log", verl_log(start, 60, REWARDS[::-1]))
    write(tmp_path / "train_v3_resume_from20.log", verl_log(start, 60, REWARDS / 2))
    assert names(tmp_path) == ["train_v2", "train_v3_resume_from20"]


def test_episodes_are_no_trainings(tmp_path):
    write_run(tmp_path / "sft", learning())
    moves = [{"step": step, "action_type": "code", "reward": step / 20} for step in range(1, 13)]
    write(tmp_path / "played/task1.jsonl", "\n".join(map(json.dumps, [*moves, {"done": True}])))
    rows = [(step, step % 3, "a wall", step / 20) for step in range(1, 13)]
    write(tmp_path / "played/task2.csv", table_text("step,action,observation,reward", rows))
    tasks = [(f"t{at}", at * 5 % 13, at / 20) for at in range(1, 13)]
    write(tmp_path / "played/summary.csv", table_text("task_id,steps,reward", tasks))
    assert names(tmp_path) == ["sft"]


def test_a_counter_that_is_never_filled_is_no_sign_of_tools(tmp_path):
    write(tmp_path / "a.log", verl_log(1, 40).replace("\n", " - episode/tool_call_count/mean:0.000\n"))
    assert "tools-unused" not in [finding["id"] for finding in only_run(tmp_path)["findings"]]


def test_a_log_that_only_validates_gives_scores(tmp_path):
    write(tmp_path / "train.log", verl_log(1, 40))
    write(tmp_path / "test_ours.log", "step:40 - val/nq/test_score:0.203 - val/success_rate:0.295\n")
    summary = check(tmp_path)
    assert [run["name"] for run in summary["runs"]] == ["train"]
    assert "29.5%" in summary["lead"]


def test_an_empty_history_is_a_false_start(tmp_path):
    write_run(tmp_path / "real", learning())
    write(tmp_path / "trial/trainer_state.json", state_text([]))
    summary = check(tmp_path)
    assert "could not be read" not in summary["lead"] and "history is empty" in json.dumps(summary)


@pytest.mark.parametrize("remarks", [0, 60])
def test_a_pasted_table_of_the_trainer_is_a_log(tmp_path, remarks):
    def pasted(last):
        rows = "".join(f"{step}\t{REWARDS[step]:.6f}\tNo Log\r\n" for step in range(1, last + 1))
        above = "Some remark\r\n" * remarks + f" [ {last}/100 1:43 < 1:11, 0.01 it/s, Epoch 0.00/1]\r\n"
        return f"{above}Step\tTraining Loss\tentropy\r\n{rows}"

    write(tmp_path / "notes.txt", pasted(30) + pasted(31))
    run = only_run(tmp_path)
    assert any("step 31 of 100" in finding["message"] for finding in run["findings"])


def trained(title, losses):
    rows = "".join(f"<tr><td>{step}</td><td>{loss}</td></tr>" for step, loss in enumerate(losses, 1))
    bar = f"<progress value='{len(losses)}' max='3'></progress>"
    table = f"{bar}<table><tr><th>Step</th><th>Training Loss</th></tr>{rows}</table>"
    return [{"output_type": "stream", "text": title}, {"data": {"text/html": table}}]


def write_notebook(folder, *cells):
    saved = [{"cell_type": "code", "source": code, "outputs": outputs} for code, outputs in cells]
    write(folder / "tune.ipynb", json.dumps({"cells": saved}))


def test_printed_titles_name_trainings_and_an_aborted_one_is_left_out(tmp_path):
    title = "--- Starting Training: {} ---\n".format
    sweep = trained(title("lora_r8"), [0.9, 0.8, 0.7]) + trained(title("lora_r16"), [0.85, 0.75])
    again = trained(title("lora_r16"), [0.86, 0.74, 0.6]) + trained(title("ia3"), [1.2, 1.1, 1.0])
    write_notebook(tmp_path, ("sweep()", sweep), ("sweep()", again))
    assert names(tmp_path) == ["tune/ia3", "tune/lora_r16", "tune/lora_r8"]


def test_adapters_name_trainings(tmp_path):
    lora, ia3 = trained("", [0.9, 0.8, 0.7]), trained("", [1.2, 1.1, 1.0])
    write_notebook(tmp_path, ("fit(LoraConfig(r=8))", lora), ("fit(IA3Config())", ia3))
    assert names(tmp_path) == ["tune/ia3", "tune/lora-r8"]
