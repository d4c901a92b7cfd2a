"""No log vanishes without a word, however it was packed, rotated, encoded or buried."""

import gzip
import json
import zipfile

import pytest
from support import check, only_run, rows_of, runcard, state_text, table_text, write

import runcard as library
from runcard.common.errors import RuncardError
from runcard.config.settings import MANIFEST
from runcard.read import files
from runcard.read.console.bars import without_redraws
from runcard.read.console.launches import printed_launches

STEPS = list(range(10, 201, 10))
LOSSES = [round(2 / (1 + step / 70), 4) for step in STEPS]
STATE = state_text(rows_of(10, loss=LOSSES))
CHATTER = "INFO 10:00:01 engine.py:88 warmed up another shard of the cache\n" * 5000
CRASH = """Traceback (most recent call last):
  File "/opt/train.py", line 3, in <module>
  File "/opt/site-packages/torch/cuda.py", line 9, in step
RuntimeError: CUDA out of memory
"""
FAILED_BUILD = """Collecting flash-attn
Requirement already satisfied: torch in ./env
      Traceback (most recent call last):
        File "<string>", line 2, in <module>
        File "/opt/pip-install-x/flash-attn/setup.py", line 21, in <module>
          import torch
      ModuleNotFoundError: No module named 'torch'
"""
FAILED_TRIAL = """Successfully installed torch-2.4.0
Traceback (most recent call last):
  File "<string>", line 1, in <module>
  File "/opt/site-packages/torch/__init__.py", line 290, in <module>
ImportError: libcudnn.so.9: cannot open shared object file
"""


def bars(first, last, total=200, label=""):
    return "".join(
        f"\r{label}{done / total:4.0%}|██▌   | {done}/{total} [00:10<00:20,  2.00it/s]"
        for done in range(first, last + 1)
    )


def printed(first=10, last=200):
    return "".join(
        f"{bars(step - 9, step)}\r    \r{{'loss': {loss}, 'epoch': {step / 200}}}\n{bars(step, step)}"
        for step, loss in zip(STEPS, LOSSES)
        if first <= step <= last
    )


def lines(pattern, first=10, last=200):
    return "".join(pattern % row for row in zip(STEPS, LOSSES) if first <= row[0] <= last)


OWN, VERL, JSON = "step %d | loss=%.4f\n", "step:%d - train/loss:%.4f\n", '{"step": %d, "loss": %.4f}\n'
LOGS = {
    "trainer_state.json": STATE,
    "trainer.log": printed(),
    "own.out": lines(OWN),
    "verl.txt": lines(VERL),
    "rows.jsonl": lines(JSON),
    "metrics.csv": table_text("step,loss", zip(STEPS, LOSSES)),
}


def the_whole_run(folder):
    (run,) = library.load(folder)
    (loss,) = [series for key, series in run.series.items() if key.endswith("loss")]
    assert (loss.steps.tolist(), loss.values.tolist()) == (STEPS, LOSSES)
    return run


def packed(text):
    return gzip.compress(text.encode())


@pytest.mark.parametrize("name", LOGS)
def test_a_compressed_log_is_read_under_its_plain_name(tmp_path, name):
    write(tmp_path / "plain/run" / name, LOGS[name])
    file = write(tmp_path / "packed/run" / f"{name}.gz", packed(LOGS[name]))
    assert the_whole_run(tmp_path / "packed").name == the_whole_run(tmp_path / "plain").name
    the_whole_run(file)


@pytest.mark.parametrize("name", LOGS)
def test_a_log_beside_its_compressed_copy_is_one_run(tmp_path, name):
    write(tmp_path / name, LOGS[name] + "\n")
    write(tmp_path / f"{name}.gz", packed(LOGS[name] + "\n"))
    the_whole_run(tmp_path)


def test_a_compressed_log_that_is_cut_off_or_was_never_packed_is_read(tmp_path):
    write(tmp_path / "cut/train.log.gz", packed(printed() + CHATTER)[:-100])
    write(tmp_path / "unpacked/train.log.gz", printed())
    the_whole_run(tmp_path / "cut")
    the_whole_run(tmp_path / "unpacked")


def test_a_damaged_compressed_log_is_listed(tmp_path):
    write(tmp_path / "good.log", printed())
    write(tmp_path / "bad.log.gz", packed(printed())[:12] + b"\xff" * 300)
    outcome = runcard("build", tmp_path, "-o", tmp_path / "out", "--strict")
    assert outcome.status != 0
    assert "the compressed data is damaged" in outcome.out + outcome.err


def test_the_limit_holds_for_what_a_file_unpacks_to(tmp_path):
    file = write(tmp_path / "train.log.gz", packed(" " * (2 * 1024**2 + 1)))
    assert len(files.read_bytes(file, 3 * 1024**2)) == 2 * 1024**2 + 1
    with pytest.raises(RuncardError, match="larger than the limit of 2 MiB"):
        files.read_bytes(file, 2 * 1024**2)


def test_the_streams_of_a_job_are_joined_when_compressed(tmp_path):
    write(tmp_path / "job.out.gz", packed(lines(OWN)))
    write(tmp_path / "job.err.gz", packed(CRASH))
    assert check(tmp_path)["skipped"] == []
    run = the_whole_run(tmp_path)
    assert (run.name, run.crash) == ("job", "RuntimeError: CUDA out of memory")


@pytest.mark.parametrize("pattern", [OWN, VERL, JSON])
def test_the_parts_of_a_rotated_log_are_one_run(tmp_path, pattern):
    write(tmp_path / "train.log.10.gz", packed(lines(pattern, 10, 90)))
    write(tmp_path / "train.log.2", lines(pattern, 100, 190))
    write(tmp_path / "train.log", lines(pattern, 200, 200))
    assert the_whole_run(tmp_path).name == "train"


@pytest.mark.parametrize("ending", [".2026-03-{}", ".2026-03-01_{}-00", "-202603{}"])
def test_parts_with_dates_are_read_from_the_earliest(tmp_path, ending):
    write(tmp_path / f"train.log{ending.format('09')}.gz", packed(lines(OWN, 10, 90)))
    write(tmp_path / f"train.log{ending.format('10')}", lines(OWN, 100, 190))
    write(tmp_path / "train.log", lines(OWN, 200, 200))
    assert the_whole_run(tmp_path).name == "train"


def test_a_log_that_is_packed_otherwise_is_listed_unless_it_was_unpacked(tmp_path):
    for name in ("good.log.xz", "old.out.bz2", "a/trainer_state.json.zst", "corpus.jsonl.zst"):
        write(tmp_path / name, b"\xfd7zXZ")
    write(tmp_path / "good.log", printed())
    skipped = check(tmp_path)["skipped"]
    assert sorted(each["source"] for each in skipped) == ["a/trainer_state.json.zst", "old.out.bz2"]
    assert "unpack it first" in skipped[0]["reason"]


@pytest.mark.parametrize("name", LOGS)
def test_any_compressed_log_is_taken_from_an_archive(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "runs.zip", "w") as archive:
        archive.writestr(f"{name}.gz", packed(LOGS[name]))
    the_whole_run(tmp_path / "runs.zip")


def test_an_older_part_is_read_where_the_newest_is_missing_or_only_has_the_error(tmp_path):
    write(tmp_path / "train.log.1", lines(OWN))
    assert the_whole_run(tmp_path).name == "train"
    write(tmp_path / "train.log", "Killed\n")
    assert the_whole_run(tmp_path).crash == "Killed"


def test_a_part_that_holds_another_training_is_another_run(tmp_path):
    write(tmp_path / "train.log.1", printed())
    write(tmp_path / "train.log", printed(last=150).replace("'loss': ", "'loss': 1"))
    assert [run["name"] for run in check(tmp_path)["runs"]] == ["train", "train (training 2)"]


def test_rotated_and_compressed_logs_are_taken_from_an_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "runs.zip", "w") as archive:
        archive.writestr("a/trainer_state.json.gz", packed(STATE))
        archive.writestr("b.log.1", lines(OWN, last=100).replace("loss=", "loss=1"))
    assert [run["name"] for run in check(tmp_path / "runs.zip")["runs"]] == ["a", "b"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-8-sig"])
@pytest.mark.parametrize("name", LOGS)
def test_a_log_from_powershell_is_read(tmp_path, name, encoding):
    write(tmp_path / name, LOGS[name].replace("\n", "\r\n").encode(encoding))
    the_whole_run(tmp_path)


def test_scores_from_powershell_are_read(tmp_path):
    result = {"model": "mine", "dataset": "gsm8k", "accuracy": 0.75, "total": 400}
    write(tmp_path / "results.json", json.dumps(result).encode("utf-16"))
    assert [score["value"] for score in check(tmp_path)["benchmarks"]] == [0.75]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("note", ["A naïve baseline at 20 °C\n", "It\u2019s “fine”, ±2%\n", "Größe geändert"])
def test_notes_keep_their_letters(tmp_path, note, encoding):
    write(tmp_path / "trainer_state.json", STATE)
    write(tmp_path / "notes.md", note.encode(encoding))
    assert the_whole_run(tmp_path).notes == note


@pytest.mark.parametrize(
    "text",
    [
        "",
        "é",
        "+AGE- ~{ab~} \x1b$B",
        "# coding: cp1252\né",
        "\x1b[0m" + CHATTER + "训练 é",
        "\0" * 4096 + "é after a truncation",
        "é before a crash" + "\0" * 4096,
    ],
    ids=range(7),
)
def test_valid_utf8_is_itself(text):
    assert files.decode(text.encode()) == text


def test_a_cut_off_or_stray_byte_costs_no_row(tmp_path):
    assert files.decode("训练 é █".encode()[:-1]) == "训练 é \ufffd"
    write(tmp_path / "train.log", b"\xe9\n" + printed().replace("██", "█" * 150).encode())
    the_whole_run(tmp_path)


@pytest.mark.parametrize("name", ["trainer.log", "own.out", "verl.txt"])
def test_rows_are_found_between_pages_of_chatter(tmp_path, name):
    text = CHATTER + LOGS[name] + "\n" + CHATTER
    write(tmp_path / "plain" / name, text)
    write(tmp_path / "packed" / f"{name}.gz", packed(text))
    write(tmp_path / "wide" / name, text.encode("utf-16"))
    for folder in tmp_path.iterdir():
        the_whole_run(folder)


@pytest.mark.parametrize("name", ["trainer.log", "own.out", "verl.txt"])
def test_a_log_in_colours_is_found(tmp_path, name):
    write(tmp_path / "train.log", LOGS[name].replace("{", "{\x1b[32m").replace("step", "\x1b[1mstep\x1b[0m"))
    the_whole_run(tmp_path)


def test_unrelated_files_change_nothing(tmp_path):
    write(tmp_path / "run/trainer_state.json", STATE)
    alone = check(tmp_path)
    write(tmp_path / "data/review.txt", "A great loss, and a step down: 3/10.\n" * 5)
    write(tmp_path / "data/boxes.json", '{"id": 4, "box": [1, 2, 3, 4]}')
    write(tmp_path / "data/sensor.csv", "time,x\n0.1,2\n0.2,3\n")
    write(tmp_path / "data/shard.jsonl.gz", packed('{"text": "words"}\n' * 50))
    write(tmp_path / "data/server.log.1", CHATTER * 2)
    assert check(tmp_path) == alone


@pytest.mark.parametrize("install", [FAILED_BUILD, FAILED_TRIAL], ids=["build", "trial"])
def test_an_install_log_is_no_crashed_run(tmp_path, install):
    write(tmp_path / "train.log", printed())
    write(tmp_path / "install.log", install)
    assert check(tmp_path)["skipped"] == []
    write(tmp_path / "install.log", install + CRASH)
    assert "crashed before it logged a metric: RuntimeError" in check(tmp_path)["skipped"][0]["reason"]


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("train.log", "", "the file is empty"),
        ("train.log", "Starting the first epoch\n", "no rows with a step and a well-known metric"),
        ("train.log", lines("step %d wobble=%.4f\n"), "well-known metric; to read it, name the file"),
        ("train.dat", printed(), "its suffix is not that of a log; to read it, name the file"),
        ("train.log.xz", b"\xfd7zXZ", "only gzip is unpacked"),
        ("runs.zip", b"PK", "an archive in a folder is not opened"),
    ],
    ids=range(6),
)
def test_with_nothing_readable_the_closest_files_are_named(tmp_path, name, content, why):
    write(tmp_path / "job" / name, content)
    write(tmp_path / "train.py", "print(1)")
    outcome = runcard("check", tmp_path)
    assert outcome.status != 0
    (line,) = [line for line in outcome.err.splitlines() if line.startswith("  ")]
    assert line.startswith(f"  job/{name}: ")
    assert why in line
    if "to read it, name the file" in why:
        assert only_run(tmp_path / "job" / name)


def test_the_manifest_that_hid_a_folder_is_named(tmp_path):
    write(tmp_path / "out/run/trainer_state.json", STATE)
    write(tmp_path / "out" / MANIFEST, '{"format": 1, "files": []}')
    assert f"out/{MANIFEST}: this marks its folder as runcard's own" in runcard("check", tmp_path).err
    assert f"  {MANIFEST}: " in runcard("check", tmp_path / "out").err


@pytest.mark.parametrize(
    "ending",
    [
        "",
        bars(101, 108) + "\n" + CRASH,
        "\n" + CRASH + bars(101, 101) * 6,
        "\n" + CRASH + bars(101, 102) * 2 + bars(102, 102) * 6,
        bars(0, 30, total=30) + bars(101, 200) + "\n" + CRASH,
        bars(101, 105) + bars(0, 9) + "\n" + printed().replace("'loss': ", "'loss': 1"),
    ],
    ids=range(6),
)
def test_dropping_redraws_changes_nothing(ending):
    def facts(text):
        return [
            (run.series["loss"].steps.tolist(), run.planned_steps, run.last_step, run.crash, run.step_name)
            for run in printed_launches(text)
        ]

    text = bars(0, 50, total=50, label="Map: ") + "\n" + printed(last=100) + ending + "\n"
    shorter = without_redraws(text.encode()).decode()
    assert len(shorter) < 0.6 * len(text)
    assert facts(shorter) == facts(text)


@pytest.mark.parametrize("rank", ["", "[rank0]: "])
@pytest.mark.parametrize("error", ["Exception: the judge is down", "sqlite3.Error: locked"])
def test_an_error_of_a_plain_class_is_a_crash(tmp_path, rank, error):
    traceback = CRASH.replace("RuntimeError: CUDA out of memory", rank + error)
    assert only_run(write(tmp_path / "train.log", printed(last=100) + traceback))["crash"] == error


def test_a_pbs_job_is_read_with_its_errors(tmp_path):
    rows = "".join(f"step {step}: loss {loss}\n" for step, loss in zip(STEPS, LOSSES))
    write(tmp_path / "train.o48211", rows)
    write(tmp_path / "train.e48211", CRASH)
    run = only_run(tmp_path)
    assert (run["name"], run["metrics"]["loss"]["count"]) == ("train.o48211", len(STEPS))
    assert "CUDA out of memory" in json.dumps(run["findings"])


@pytest.mark.parametrize("last", ["Total,4200,31.5", "Grand total,,31.5", "AVERAGE,105,0.8"])
def test_a_row_of_totals_is_no_run(tmp_path, last):
    rows = [
        f"{run},{step},{loss + shift}"
        for run, shift in (("a", 0), ("mean", 1))
        for step, loss in zip(STEPS, LOSSES)
    ]
    write(tmp_path / "clean/log.csv", "\n".join(["run,step,loss", *rows]))
    write(tmp_path / "summed/log.csv", "\n".join(["run,step,loss", *rows, last]))
    clean, summed = (
        {run["name"]: run["metrics"] for run in check(tmp_path / name)["runs"]}
        for name in ("clean", "summed")
    )
    assert summed == clean and list(clean) == ["a", "mean"]
    assert "row of totals" in runcard("check", tmp_path / "summed").err


def test_a_large_log_of_bars_is_read_anew_when_it_has_grown(tmp_path):
    loading = bars(0, 90_000, total=90_000, label="Map: ") + "\n"
    path = write(tmp_path / "train.log", loading + printed(last=100))
    assert only_run(path)["last_step"] == 100
    write(path, loading + printed())
    assert only_run(path)["last_step"] == 200
