"""What a job prints beside its rows: values in a bar, its settings, and a notebook's code."""

import json

from support import check, contents, learning, only_run, runcard, table_text, write

import runcard as api


def bar(label, done, total, values):
    return f"\r{label}: {100 * done // total:3}%|###  | {done}/{total} [00:10<00:10,  5.10it/s, {values}]"


def loss_at(step):
    return round(2 / (1 + step / 10), 4)


def own_lines(steps=20):
    return "".join(f"step {step} | loss: {loss_at(step):.4f}\n" for step in range(1, steps + 1))


def history(path):
    (run,) = api.load(path)
    return run.history


def test_lines_of_one_shape_keep_their_own_names_and_numbers(tmp_path):
    lines = [
        f"step {step} | loss: {loss_at(step):.4f} | top{1 + step % 2 * 4}: 0.{step}" for step in range(10, 30)
    ]
    found = history(write(tmp_path / "train.log", "\n".join(lines) + "\n"))
    assert found["loss"].tolist() == list(map(loss_at, range(10, 30)))
    assert found["top5"].dropna().to_dict() == {step: step / 100 for step in range(11, 30, 2)}


def test_of_a_bar_the_last_drawing_at_each_step_counts(tmp_path):
    drawings = [
        bar("Steps", step, 30, f"lr=0.001, loss={loss_at(shown)}")
        for step in range(1, 31)
        for shown in (step - 1, step)
    ]
    write(tmp_path / "train.log", "".join(drawings) + "\n")
    assert history(tmp_path)["loss"].to_dict() == {step: loss_at(step) for step in range(1, 31)}
    assert only_run(tmp_path)["planned_steps"] == 30


def test_a_bar_for_each_epoch_is_counted_through_without_the_evaluations(tmp_path):
    text = ""
    for epoch in range(3):
        for step in range(1, 11):
            text += bar("Training", step, 10, f"loss={loss_at(10 * epoch + step)}")
        text += "".join(bar("Validation", step, 10, "loss=9.5") for step in range(1, 11)) + "\n"
    write(tmp_path / "train.log", text)
    assert history(tmp_path)["loss"].to_dict() == {step: loss_at(step) for step in range(1, 31)}


def test_a_bar_of_answered_questions_is_no_training(tmp_path):
    write(tmp_path / "train.log", own_lines())
    write(tmp_path / "gen.log", "".join(bar("Solving", n, 30, f"acc=0.{n}") for n in range(1, 31)) + "\n")
    assert only_run(tmp_path)["name"] == "train"


def test_a_learning_rate_at_each_step_makes_a_log(tmp_path):
    lines = [f"step {step}/20  L_a={loss_at(step)}  lr=1e-05\n" for step in range(1, 21)]
    write(tmp_path / "job.log", "".join(lines))
    assert history(tmp_path)["L_a"][20] == loss_at(20)


def test_printed_settings(tmp_path):
    opening = """wandb: Syncing run brisk-otter-3
[10:00:01] Base model:   Qwen/Qwen2.5-0.5B
[10:00:02] Loading train dataset: openai/gsm8k
[10:00:02] Loading eval dataset: other/set
Dataset: 266 questions
--- Hyperparameters ---
  weight_decay=0.8, dropout=0.1
  Batch size: 16
-----------------------
  temperature=3
"""
    write(tmp_path / "train.log", opening + own_lines())
    assert only_run(tmp_path)["settings"] == {
        "model": "Qwen/Qwen2.5-0.5B",
        "dataset": "openai/gsm8k",
        "weight_decay": 0.8,
        "dropout": 0.1,
        "batch_size": 16,
    }


def test_printed_names_stay_out_of_an_anonymous_report(tmp_path):
    for name in ("a", "b"):
        opening = f"wandb: Syncing run quokka{name}\nModel: wombat/m{name}\nDataset: numbat/d{name}\n"
        write(tmp_path / f"runs/{name}.log", opening + own_lines())
    assert runcard("build", tmp_path / "runs", "-o", tmp_path / "site", "--anonymize").status == 0
    pages = b"".join(contents(tmp_path / "site").values())
    assert [word for word in (b"quokka", b"wombat", b"numbat") if word in pages] == []


def cell(code, losses=(), printed=""):
    rows = "".join(f"<tr><td>{step}</td><td>{loss:.6f}</td></tr>" for step, loss in enumerate(losses, 1))
    html = f"<progress value='{len(losses)}' max='{len(losses)}'></progress>"
    html += f"<table><tr><th>Step</th><th>Training Loss</th></tr>{rows}</table>"
    outputs = [{"data": {"text/html": html}}] if losses else [{"text": printed}]
    return {"cell_type": "code", "source": code, "outputs": outputs}


def notebook(folder, *cells):
    return write(folder / "study.ipynb", json.dumps({"cells": cells}))


def test_finished_tables_of_zeros_under_grpo_are_runs_of_their_own(tmp_path):
    notebook(
        tmp_path,
        cell("# GRPOTrainer(later)\nSFTTrainer(model).train()", list(map(loss_at, range(20)))),
        cell("trainer = GRPOTrainer(model)"),
        cell("trainer.train()", [0] * 15),
        cell("GRPOTrainer(model).train()", [0] * 30),
    )
    runs = check(tmp_path)["runs"]
    kinds = {run["last_step"]: run["kind"] for run in runs}
    assert kinds == {20: "supervised", 15: "grpo", 30: "grpo"}
    assert "masked-labels" not in {finding["id"] for run in runs for finding in run["findings"]}


def test_a_history_printed_in_a_later_cell_is_the_same_run(tmp_path):
    rows = [row | {"loss": loss_at(row["step"])} for row in learning(20)]
    notebook(
        tmp_path,
        cell("trainer.train()", [row["loss"] for row in rows]),
        cell("print(*trainer.state.log_history)", printed="\n".join(map(str, rows))),
    )
    run = only_run(tmp_path)
    assert (run["headline"], run["planned_steps"]) == ("reward", 20)


def test_an_index_of_runs_gives_none(tmp_path):
    write(tmp_path / "train.log", own_lines())
    rows = [(f"try{number % 9}", 100 + 10 * (number * 7 % 10), number / 10) for number in range(10)]
    write(tmp_path / "index.csv", table_text("run,step,reward", rows))
    summary = check(tmp_path)
    assert [run["name"] for run in summary["runs"]] == ["train"]
    assert "a row per run" in str(summary["unused"])
