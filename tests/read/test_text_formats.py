import json

import pytest
from support import check, only_run, runcard, write

import runcard as api

CSV = "step,loss,eval_loss\n500,1.25,\n1000,0.5,0.75\n1500,0.125,\n"
EUROPEAN = CSV.replace(",", ";").replace(".", ",")
SAVED = {
    "semicolons": CSV.replace(",", ";"),
    "tabs": CSV.replace(",", "\t"),
    "decimal commas": EUROPEAN,
    "thousands": EUROPEAN.replace("1000", "1.000").replace("1500", "1.500"),
    "title": "My run, second try\n\n" + CSV,
    "empty rows": CSV.replace("\n1000", "\n\n,,\n1000") + ",,\n",
    "capitals": CSV.upper(),
    "windows": "\ufeffsep=,\r\n" + CSV.replace("\n", "\r\n"),
    "spaces": CSV.replace(",", " , "),
    "index column": ",step,loss,eval_loss\n0,500,1.25,\n1,1000,0.5,0.75\n2,1500,0.125,\n",
    "sorted downwards": "step,loss,eval_loss\n1500,0.125,\n1000,0.5,0.75\n500,1.25,\n",
    "long": "metric,step,value\nloss,500,1.25\nloss,1000,0.5\nloss,1500,0.125\neval_loss,1000,0.75\n",
}


def series(path, key="loss"):
    (run,) = api.load(path)
    return run.history[key].dropna().to_dict()


@pytest.mark.parametrize("form", SAVED)
def test_csv_as_people_save_it(tmp_path, form):
    assert only_run(write(tmp_path / "a/x.csv", SAVED[form]).parent) == only_run(
        write(tmp_path / "b/x.csv", CSV).parent
    )
    assert series(tmp_path / "a") == {500: 1.25, 1000: 0.5, 1500: 0.125}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("step;loss\n1;1,250\n2;2,500\n", "'1,250' (line 2) may mark decimals or thousands"),
        ("step;loss\n1;0,5\n2;0.25\n", "mixes decimal points"),
        ("step;loss\n500;1\n1.000;2\n", "'1.000' (line 3) may mark thousands"),
        ("step,loss\n1,0,5\n", "line 2 has 3 cells"),
        ("step,loss,loss\n1,2,3\n", "two columns are called 'loss'"),
        ("name,age\nAda,3\n", "header names a step"),
    ],
)
def test_an_ambiguous_table_names_the_cause(tmp_path, text, cause):
    outcome = runcard("check", write(tmp_path / "x.csv", text))
    assert (outcome.status, cause in outcome.err) == (2, True), outcome.err


def test_unrelated_files_are_passed_over_unless_named(tmp_path):
    write(tmp_path / "real.csv", CSV)
    write(tmp_path / "scores.csv", "model,accuracy\na,0.5\n")
    write(tmp_path / "data.jsonl", '{"input": "1+1", "output": "2", "reward": 1, "step": 3}\n')
    write(tmp_path / "todo.txt", "step: 1 - buy milk\n{'epoch': 3, 'lr': 0.1}\n")
    write(tmp_path / "model.safetensors", "step,loss\n1,2\n")
    summary = check(tmp_path)
    assert ([run["name"] for run in summary["runs"]], summary["skipped"]) == (["real"], [])
    assert "; trainer_state.json; " in runcard("check", tmp_path / "todo.txt").err


def test_exports_of_trackers_and_keras(tmp_path):
    write(
        tmp_path / "w.csv",
        '"Step","a - b - loss","a - b - loss__MIN","c - loss"\n"0","2","1",""\n"1","1","0","5"\n',
    )
    for tag in ("rollout_ep_rew_mean", "loss"):
        write(tmp_path / f"run-ppo-tag-{tag}.csv", "Wall time,Step,Value\n17.5,2048,3.5\n")
    write(tmp_path / "keras.csv", "epoch,loss,val_loss\n0,2,3\n1,1,2\n2,0.5,1\n")
    runs = {run["name"]: run for run in check(tmp_path)["runs"]}
    counts = {name: {key: m["count"] for key, m in run["metrics"].items()} for name, run in runs.items()}
    assert counts == {
        "a - b": {"loss": 2},
        "c": {"loss": 1},
        "ppo": {"rollout/ep_rew_mean": 1, "loss": 1},
        "keras": {"loss": 3, "val_loss": 3},
    }
    assert [runs["keras"][key] for key in ("step_name", "epochs", "headline")] == ["Epoch", 3, "val_loss"]


@pytest.mark.parametrize(
    "row",
    [
        lambda step, loss: {"current_steps": step, "total_steps": 40, "loss": loss, "reward": None},
        lambda step, loss: {"global_step/max_steps": f"{step}/40", "loss": loss, "elapsed_time": "1s"},
        lambda step, loss: {"step": step, "data": {"loss": loss}, "max_steps": 40},
    ],
)
def test_json_lines_of_a_resumed_run(tmp_path, row):
    logged = [(10, 4), (20, 3), (30, 9), (40, 9), (30, 2)]
    text = "".join(json.dumps(row(*point)) + "\r\n\r\n" for point in logged) + json.dumps(row(40, 1.25))[:-9]
    run = only_run(write(tmp_path / "log.jsonl", text).parent)
    assert series(tmp_path) == {10: 4, 20: 3, 30: 2}
    assert (run["resumed_at"], run["planned_steps"], list(run["metrics"])) == ([30], 40, ["loss"])
    assert "cut-off JSON, from line 11" in run["warnings"][0]


def bar(done, total):
    return f"\r{100 * done // total:3}%|##  | {done}/{total} [00:01<00:02]"


def console(rows, *, bars=True):
    text = "Map: 100%|####| 900/900 [00:01<00:00]\n"
    for step, row in rows:
        # The bar before a row lags, as tqdm's does, and evaluation draws a bar of its own.
        before = bar(step - 1, 40) + bar(7, 7) * ("eval_loss" in row)
        text += f"{before * bars}\r\x1b[32m{row | {'epoch': step / 40}}\x1b[0m\n{bar(step, 40) * bars}"
    return text


def test_console_rows_get_their_steps_from_the_progress_bar(tmp_path):
    rows = [
        (5, {"loss": 2.0}),
        (10, {"loss": "1.5"}),
        (12, {"eval_loss": 1.75}),
        (15, {"loss": float("nan")}),
    ]
    crash = (
        '\nTraceback (most recent call last):\n  File "a.py"\ntorch.OutOfMemoryError: see /home/me/x.txt\n'
    )
    write(tmp_path / "job.out", console(rows) + crash + "torch.distributed.ChildFailedError: \n")
    run = only_run(tmp_path)
    assert (series(tmp_path), series(tmp_path, "eval_loss")) == ({5: 2, 10: 1.5}, {12: 1.75})
    assert (run["planned_steps"], run["step_name"], run["metrics"]["loss"]["non_finite"]) == (40, "Step", 1)
    assert "after step 15 of 40: `torch.OutOfMemoryError: see …/x.txt`" in run["paragraph"]


def test_console_steps_without_a_bar_are_marked_as_estimated(tmp_path):
    closing = {"train_runtime": 10.0, "train_steps_per_second": 3.9, "train_loss": 1.0}
    write(
        tmp_path / "job.log",
        console([*((s, {"loss": 1 / s}) for s in (10, 20, 30, 40)), (40, closing)], bars=False),
    )
    assert list(series(tmp_path)) == [10, 20, 30, 40]
    assert only_run(tmp_path)["step_name"] == "Step (estimated)"


def test_verl_gets_a_verdict_and_its_false_friends_are_not_trusted(tmp_path):
    lines = (
        f"\x1b[36m(Task pid=1)\x1b[0m step:{step} - critic/score/mean:np.float64({step / 40 + step % 3 / 99})"
        " - actor/ppo_kl:5.000 - actor/lr:0.000 - response_length/clip_ratio:0.900\n"
        for step in range(1, 41)
    )
    run = only_run(
        write(tmp_path / "verl.log", "".join(lines) + "step:40 - val-core/a/b/reward/mean@1:0.500")
    )
    assert (run["kind"], run["headline"], run["verdict"]) == ("grpo", "critic/score/mean", "improved")
    assert [finding["id"] for finding in run["findings"]] == ["truncation"]
    assert "kl-runaway" in run["not_checked"] and "actor/lr" not in run["metrics"]
    assert run["metrics"]["val-core/a/b/reward/mean@1"]["best"] == 0.5


def test_tables_from_a_loop_of_ones_own(tmp_path):
    def table(header, rows):
        return write(tmp_path / "x.csv", "\n".join([header, *(",".join(map(str, row)) for row in rows), ""]))

    steps = range(10, 510, 10)
    assert list(series(table("step,loss", sorted(((step, 1) for step in steps), key=str)))) == list(steps)
    by_epoch = table("epoch,step,loss", ((epoch, step, 1) for epoch in range(3) for step in (0, 1)))
    assert list(series(by_epoch)) == list(range(6))
    both = [(step, split, loss) for step in steps for split, loss in (("train", 1), ("val", 2))]
    assert set(series(table("step,split,loss", both), "eval_loss").values()) == {2}
    assert set(series(table("step,split,loss", both)).values()) == {1}
    assert set(series(table("step,which,loss", both), "eval_loss").values()) == {2}
    samples = [(step, sample, step + sample) for step in steps for sample in (0, 1)]
    assert "several values of loss" in only_run(table("step,which,loss", samples))["warnings"][0]
    rows = [(model, seed, step, seed) for model in "ab" for seed in (1, 2) for step in (1, 2)]
    seeds = table("model,seed,step,loss", rows)
    assert [run["group"] for run in check(seeds)["runs"]] == list("aabb")


def test_a_row_that_is_spread_over_lines_within_one_object_is_told_of(tmp_path):
    rows = [json.dumps({"step": step, "loss": 1 / step}) for step in (1, 2, 4, 5)]
    rows[2] = rows[2].replace(", ", ",\n")
    path = write(tmp_path / "metrics.jsonl", '{"seed": 1, "rows": [\n' + ",\n".join(rows) + "\n]}\n")
    assert series(path) == {1: 1, 2: 0.5, 5: 0.2}
    assert only_run(path)["warnings"] == ["Left out one object not on a line of its own, from line 4."]
