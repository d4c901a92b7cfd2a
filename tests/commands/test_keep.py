"""`runcard keep`: a copy that is fit to commit, gives the same report, and never drops a run."""

import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from itertools import islice, product

import pyarrow
import pyarrow.parquet
import pytest
from support import FIXTURES, check, contents, learning, runcard, write, write_run

TOKEN = "hf_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3h"


def keep(*paths, out):
    outcome = runcard("keep", *paths, "-o", out)
    assert outcome.status == 0, outcome.err
    return outcome


def steps(*paths):
    return {run["name"]: run["last_step"] for run in check(*paths)["runs"]}


@pytest.fixture
def runs(tmp_path):
    for name in ("healthy", "rate-too-high", "rate-too-low"):
        shutil.copytree(FIXTURES / "trl" / name, tmp_path / "runs" / name)
    return tmp_path / "runs"


@pytest.fixture
def history(tmp_path):
    return tmp_path / "history"


def test_the_copy_gives_the_same_report_and_holds_nothing_private(runs, history):
    for name in ("healthy/model.safetensors", "healthy/state.pkl", ".env", "train.py", "people.txt"):
        write(runs / name, "private")
    write(runs / "healthy/README.md", "By a private person\n### Framework versions\n- TRL: 0.20.0\n")
    write(runs / "healthy/notes.md", "A note.")
    write(runs / "runcard.toml", 'baseline = "rate-too-low"\n')
    assert "differ" not in keep(runs, out=history).err
    kept = contents(history)
    assert not [name for name in kept if name.endswith((".bin", ".pkl", ".safetensors", ".py"))]
    assert not [
        name for name in kept for word in ("private person", TOKEN, "hf_not_a") if word.encode() in kept[name]
    ]
    assert check(history) == check(runs) == check(runs, history) == check(history, runs)
    keep(runs, out=history)
    assert contents(history) == kept
    write(runs / "healthy/notes.md", f"Logged in with {TOKEN}.")
    keep(runs, out=history)
    assert (history / "healthy/notes.md").read_text() == "Logged in with [masked]."


def test_a_cleanup_changes_nothing(runs, history):
    write(runs / "runcard.toml", 'baseline = "healthy"\n')
    before = check(runs)
    keep(runs, out=history)
    shutil.rmtree(runs / "healthy")
    (runs / "rate-too-low/training_args.bin").unlink()
    assert "Kept 3 runs" in keep(runs, out=history).out
    assert check(runs, history) == check(history) == before
    assert len(check(runs.parent)["experiments"]) == 1
    assert list(steps(runs.parent)) == ["runs/healthy", "runs/rate-too-high", "runs/rate-too-low"]


def test_a_run_that_goes_on_is_replaced_and_one_that_is_overwritten_is_not(tmp_path, history):
    runs, rows = tmp_path / "runs", learning()
    write_run(runs / "a", rows[:30])
    keep(runs, out=history)
    write_run(runs / "a", rows)
    assert steps(runs, history) == {"a": 60}
    keep(runs, out=history)
    write_run(runs / "a", rows[:30])
    keep(runs, out=history)
    assert steps(history) == steps(runs, history) == {"a": 60}
    write_run(runs / "a", learning(40, seed=1))
    assert sorted(steps(runs, history).values()) == [40, 60]
    assert "another training" in keep(runs, out=history).err
    assert steps(history) == steps(runs, history) == {"a": 40, "a~earlier": 60}


def test_runs_given_one_by_one_or_with_the_copy_inside_keep_their_names(tmp_path):
    runs = tmp_path / "runs"
    for seed, name in enumerate("ab"):
        keep(write_run(runs / name, learning(seed=seed)), out=runs / "kept")
    keep(runs, out=runs / "kept")
    assert steps(runs / "kept") == steps(runs) == {"a": 60, "b": 60}


def test_namesakes_under_two_paths_are_both_kept_once(tmp_path, history):
    for seed, name in enumerate("xy"):
        write_run(tmp_path / name / "a", learning(seed=seed))
    for _ in range(2):
        keep(tmp_path / "x", tmp_path / "y", out=history)
    assert len(steps(history)) == len(check(tmp_path / "x", tmp_path / "y", history)["runs"]) == 2


def test_checkpoints_do_not_repeat_the_history(tmp_path, history):
    runs, rows = tmp_path / "runs", learning()
    for step in (20, 40, 60):
        write_run(runs / f"a/checkpoint-{step}", rows[:step], max_steps=60)
    keep(runs, out=history)
    assert (history / "a/checkpoint-40/trainer_state.json").stat().st_size < 100
    assert check(history) == check(runs)


def test_completions_are_masked(tmp_path, history):
    run = write_run(tmp_path / "runs/a", learning())
    table = pyarrow.table(
        {"step": [1, 2], "prompt": ["p", "q"], "completion": [TOKEN, "b"], "reward": [0, 1]}
    )
    (run / "completions").mkdir()
    pyarrow.parquet.write_table(table, run / "completions/completions_00001.parquet")
    keep(run, out=history)
    kept = pyarrow.parquet.read_table(history / "a/completions/completions_00001.parquet")
    assert kept["completion"].to_pylist() == ["[masked]", "b"]


@pytest.mark.parametrize("name", ["traces", "scores", "stores"])
def test_other_formats_give_the_same_runs_and_scores(name, tmp_path, history):
    project = FIXTURES / name
    if name == "stores":
        project = tmp_path / name
        with zipfile.ZipFile(FIXTURES / "stores.zip") as archive:
            archive.extractall(project)
    assert "differ" not in keep(project, out=history).err
    for log in history.rglob("*.wandb"):
        assert log.stat().st_size < (project / log.relative_to(history)).stat().st_size
    original = check(project)
    for summary in (check(history), check(project, history)):
        for part in ("lead", "rankings", "benchmarks"):
            assert summary[part] == original[part]
        assert [run["metrics"] for run in summary["runs"]] == [run["metrics"] for run in original["runs"]]


def test_a_file_that_cannot_be_masked_is_left_out_and_fails_the_command(runs, history):
    write(runs / "report.md", "![](plot.png)")
    write(runs / "plot.png", b"\x89PNG " + TOKEN.encode())
    outcome = runcard("keep", runs, "-o", history)
    assert outcome.status == 1 and "plot.png is not kept" in outcome.err
    assert not (history / "plot.png").exists()


def test_what_the_settings_leave_out_is_not_kept(runs, history):
    write_run(runs / "secret", learning())
    write(runs / "runcard.toml", '[files."secret/*"]\nholds = "nothing"\n')
    keep(runs, out=history)
    assert not (history / "secret").exists() and check(history) == check(runs)


@pytest.mark.parametrize(
    "entry", ['[files."{}/*"]\nholds = "nothing"\n', '[benchmarks]\nignore = ["{}/*"]\n']
)
def test_a_pattern_must_match_unless_it_did_when_the_runs_were_kept(runs, history, entry):
    write(runs / "secret/results.json", json.dumps(score_of("base", 0.3)))
    write(runs / "runcard.toml", entry.format("secret"))
    keep(runs, out=history)
    shutil.rmtree(runs / "secret")
    assert len(steps(runs, history)) == len(steps(history)) == 3
    for folder in (runs, history):
        write(folder / "runcard.toml", entry.format("secert"))
    for command in (("check", runs, history), ("check", history), ("keep", runs, "-o", history)):
        outcome = runcard(*command)
        assert outcome.status == 2 and "matches 'secert/*'" in outcome.err


def test_a_folder_of_others_is_refused(runs, history):
    write(history / "rome.txt", "mine")
    assert runcard("keep", runs, "-o", history).status == runcard("keep", runs, "-o", runs).status == 2
    assert list(contents(history)) == ["rome.txt"]


def test_format_1_opens_and_a_newer_one_is_refused(runs, history):
    shutil.copytree(FIXTURES / "history-1", history)
    summary = check(history)
    assert {run["name"]: run["verdict"] for run in summary["runs"]} == {
        "healthy": "improved",
        "own/train": "improved",
    }
    assert summary["runs"][0]["settings"] == check(runs / "healthy")["runs"][0]["settings"]
    assert len(check(runs, history)["runs"]) == 4
    write(history / "runcard-history.json", '{"format": 2}')
    before = contents(history)
    for outcome in (runcard("check", history), runcard("keep", runs, "-o", history)):
        assert outcome.status == 2 and "newer runcard" in outcome.err
    assert contents(history) == before


def all_bytes(folder):
    return b"\n".join(name.encode() + b"\n" + data for name, data in contents(folder).items())


def printed_rows(seed=0):
    return [
        f"{ {'loss': 0.1, 'reward': row['reward'], 'step': row['step']} }\n" for row in learning(seed=seed)
    ]


def test_of_a_console_log_only_what_is_read_is_kept(tmp_path, history):
    runs = tmp_path / "runs"
    for seed in range(2):
        lines = [
            "Job 17 runs on quince-07\n",
            "model=/srv/quince/base-1b learning_rate=1e-05 batch_size=8 output_dir=/home/quince/out\n",
            *(f"quince-07: {row}A sample about a quince\n" for row in printed_rows(seed)),
            'Traceback (most recent call last):\n  File "/home/quince/train.py", line 3\n    quince()\n',
            "OSError: cannot write /srv/quince/disk/weights\n",
        ]
        write(runs / f"a_seed{seed}/train.log", "".join(lines))
    before = check(runs)
    assert before["runs"][0]["status"] == "crashed" and before["runs"][0]["settings"]["model"] == "base-1b"
    keep(runs, out=history)
    assert b"quince" not in all_bytes(history)
    shutil.rmtree(runs / "a_seed0")
    assert check(history)["runs"] == check(runs, history)["runs"] == before["runs"]


def test_chatter_between_the_rows_is_dropped_within_a_few_readings(tmp_path, history, monkeypatch):
    chatter = (f"(Worker) said {''.join(letters)}\n" for letters in product("abcdefgh", repeat=4))
    lines = []
    for row, letters in zip(learning(), product("abcdefgh", repeat=2)):
        # Each row has a key of its own, as where rare events are counted.
        lines += [f"{row | {'count_' + ''.join(letters): 1}}\n", *islice(chatter, 60)]
    write(tmp_path / "runs/train.log", "".join(lines))
    monkeypatch.setattr("runcard.history.readings.MOST_READ", 200 * len("".join(lines)))
    keep(tmp_path / "runs", out=history)
    assert b"Worker" not in all_bytes(history)
    assert check(history)["runs"] == check(tmp_path / "runs")["runs"]


@pytest.mark.parametrize("name", ["train.log", "results.json"])
def test_a_file_that_is_too_large_to_strip_is_not_kept(tmp_path, history, monkeypatch, name):
    texts = {
        "train.log": "".join(f"{row}\nthe user said quince\n" for row in learning()),
        "results.json": json.dumps({"model": "ours", "accuracy": 0.5, "total": 80, "remark": "quince"}),
    }
    write(tmp_path / "runs" / name, texts[name])
    monkeypatch.setattr("runcard.history.readings.MOST_READ", 1)
    outcome = runcard("keep", tmp_path / "runs", "-o", history)
    assert outcome.status != 0 and "too large" in " ".join(outcome.err.split())
    assert b"quince" not in all_bytes(history)


def test_a_notebook_is_kept_without_its_source(tmp_path, history):
    def cell(source, *text):
        return {"cell_type": "code", "source": source, "outputs": [{"output_type": "stream", "text": text}]}

    cells = [
        {"cell_type": "markdown", "source": "On quinces"},
        cell("load('quince')", "Loaded /data/quince/sums\n"),
        cell("quince = GRPOTrainer(model)\nquince.train()", *printed_rows()),
    ]
    write(tmp_path / "runs/a.ipynb", json.dumps({"cells": cells, "metadata": {"author": "quince"}}))
    keep(tmp_path / "runs", out=history)
    assert b"quince" not in all_bytes(history)
    assert check(history)["runs"] == check(tmp_path / "runs")["runs"]


def test_the_trainings_of_a_kept_notebook_keep_their_names(tmp_path, history):
    cells = []
    for level, method in enumerate(("SFT", "DPO")):
        text = [f"step {step} loss {level + 1 / step}\n" for step in range(1, 21)]
        outputs = [{"output_type": "stream", "text": text}]
        cells.append({"cell_type": "code", "source": f"{method}Trainer().train()", "outputs": outputs})
    write(tmp_path / "runs/a.ipynb", json.dumps({"cells": cells}))
    keep(tmp_path / "runs", out=history)
    assert {run["name"] for run in check(history)["runs"]} == {"a/SFT", "a/DPO"}


def test_a_notebook_keeps_the_headings_that_name_its_scores(tmp_path, history):
    cells = [{"cell_type": "markdown", "source": "# On quinces"}]
    for heading, score in (("Evaluation of the base model", 0.25), ("Evaluation of the GRPO model", 0.5)):
        output = {"output_type": "stream", "text": f"Pass@1 = {score}\n"}
        cells.append({"cell_type": "markdown", "source": [f"## {heading}\n", "Ask quince."]})
        cells.append({"cell_type": "code", "source": "evaluate()", "outputs": [output]})
    write(tmp_path / "runs/evaluation.ipynb", json.dumps({"cells": cells}))
    before = check(tmp_path / "runs")["benchmarks"]
    keep(tmp_path / "runs", out=history)
    assert len({score["model"] for score in before}) == 2 and check(history)["benchmarks"] == before
    assert b"quince" not in all_bytes(history)


def test_events_are_kept_without_their_host_and_output_folder(tmp_path, history):
    (events,) = (FIXTURES / "traces/events").glob("*tfevents*")
    runs = tmp_path / "runs"
    write(runs / "a/runs/Jan01_10-00-00_quince/events.out.tfevents.17.quince.5.0", events.read_bytes())
    # As a copy that was made whole holds it.
    shutil.copytree(runs, history)
    write(history / "runcard-history.json", '{"format": 1}')
    keep(runs, out=history)
    (kept,) = history.rglob("*tfevents*")
    assert "quince" not in str(kept.relative_to(history)) and b'"output_dir": null' in kept.read_bytes()
    assert check(history)["runs"] == check(runs, history)["runs"] == check(runs)["runs"]


def test_a_store_is_kept_without_its_user_its_tags_and_its_deleted_runs(tmp_path, history):
    runs = tmp_path / "runs"
    runs.mkdir()
    with closing(sqlite3.connect(runs / "mlflow.db")) as store:
        store.executescript(
            """
            PRAGMA journal_mode = WAL;
            CREATE TABLE runs (run_uuid, name, user_id, start_time, lifecycle_stage, artifact_uri);
            CREATE TABLE metrics (run_uuid, key, step, value, is_nan, timestamp);
            CREATE TABLE params (run_uuid, key, value);
            CREATE TABLE tags (value);
            INSERT INTO runs VALUES ('1', 'a', 'quince', 1, 'active', '/quince');
            INSERT INTO runs VALUES ('2', 'quince', '', 2, 'deleted', '');
            INSERT INTO params VALUES ('1', 'output_dir', '/quince'), ('1', 'beta', '0.5');
            INSERT INTO params VALUES ('1', 'max_steps', '90');
            INSERT INTO tags VALUES ('quince');
            """
        )
        store.executemany("INSERT INTO metrics VALUES ('1', 'reward', :step, :reward, 0, :step)", learning())
        store.commit()
        keep(runs, out=history)
        assert check(history)["runs"] == check(runs)["runs"]
    assert b"quince" not in all_bytes(history) and not list(history.glob("*-wal"))


def score_of(model, accuracy):
    return {
        "results": {"gsm8k": {"exact_match,strict-match": accuracy, "exact_match_stderr,strict-match": 0.01}},
        "n-samples": {"gsm8k": {"original": 1319, "effective": 1319}},
        "config": {"model": "hf", "model_args": f"pretrained={model},cache_dir=/srv/quince/cache"},
        "model_name": model,
        "pretty_env_info": "Linux quince-07",
    }


def test_scores_and_configs_are_kept_without_the_machine(tmp_path, history):
    runs = tmp_path / "runs"
    for seed, (name, accuracy) in enumerate((("plain", 0.4), ("ours", 0.6))):
        model = f"/home/quince/work/runs/{name}"
        write_run(runs / name, learning(seed=seed), best_model_checkpoint=f"{model}/checkpoint-60")
        write(runs / f"eval/{model.replace('/', '__')}/results.json", json.dumps(score_of(model, accuracy)))
        config = f"output_dir: {model}\nlearning_rate: 1.0e-5\nbeta: {seed}\nwandb_entity: quince\n"
        write(runs / f"configs/{name}.yaml", f"# Ask quince\n{config}model: /srv/quince/base-1b\n")
    before = check(runs)
    assert "60.0%" in before["lead"] and before["runs"][0]["settings"]["beta"] == 1
    keep(runs, out=history)
    assert b"quince" not in all_bytes(history)
    for summary in (check(history), check(runs, history), check(tmp_path)):
        assert len(summary["benchmarks"]) == len(before["benchmarks"])
        assert summary["lead"].replace("runs/", "") == before["lead"]
        assert [run["settings"] for run in summary["runs"]] == [run["settings"] for run in before["runs"]]


@pytest.mark.parametrize("name", ["metrics.jsonl", "metrics.json", "metrics.csv"])
def test_a_log_is_kept_without_the_texts_that_no_report_reads(tmp_path, history, name):
    rows = [row | {"host": "quince-07", "saved_to": "/srv/quince/out"} for row in learning()]
    table = [rows[0].keys(), *(row.values() for row in rows)]
    texts = {
        "metrics.jsonl": "\n".join(map(json.dumps, rows)),
        "metrics.json": json.dumps(rows),
        "metrics.csv": "\n".join(",".join(map(str, cells)) for cells in table),
    }
    write(tmp_path / "runs/a" / name, texts[name] + "\n")
    keep(tmp_path / "runs", out=history)
    assert b"quince" not in all_bytes(history)
    assert check(history)["runs"] == check(tmp_path / "runs")["runs"]
