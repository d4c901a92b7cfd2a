import json
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
from support import contents, learning, runcard, state_text, write, write_run

import runcard as api
from runcard import study, watch
from runcard.callback import ReportCallback


def trainer_state(main=True):
    rows = learning()
    return SimpleNamespace(
        is_world_process_zero=main,
        log_history=rows,
        save_to_json=lambda path: write(Path(path), state_text(rows)),
    )


def test_callback_builds_at_a_save_and_at_the_end_on_the_main_process(tmp_path):
    args, callback = SimpleNamespace(output_dir=str(tmp_path)), ReportCallback()
    write_run(tmp_path / "checkpoint-30", learning()[:30], max_steps=60)
    callback.on_step_end(args, trainer_state(), None, model=None)
    callback.on_save(args, trainer_state(main=False), None)
    assert not (tmp_path / "report.html").exists()
    callback.on_save(args, trainer_state(), None, model=None)
    assert "30 of 60" in (tmp_path / "report.html").read_text()
    callback.on_train_end(args, trainer_state(), None)
    assert "60 of 60" in (tmp_path / "report.html").read_text()


def test_an_error_in_the_callback_is_only_logged(tmp_path, caplog):
    write(tmp_path / "runcard.toml", "nonsense")
    ReportCallback().on_train_end(SimpleNamespace(output_dir=tmp_path), trainer_state(), None)
    assert "The report was not built: runcard.toml" in caplog.text


def test_callback_keeps_the_report_out_of_what_the_trainer_uploads(tmp_path):
    ReportCallback().on_train_end(
        SimpleNamespace(output_dir=tmp_path, push_to_hub=True), trainer_state(), None
    )
    assert [path.name for path in tmp_path.glob("*.html")] == ["_report.html"]


def test_build_warns_as_the_command_does(tmp_path):
    runs = tmp_path / "runs"
    write_run(runs / "odd", [row | {"note": "yes" if row["step"] % 2 else 1} for row in learning()])
    write(runs / "broken/trainer_state.json", "{nonsense")
    write(runs / "report.md", "[Where?](#nowhere)")
    with pytest.warns(UserWarning, match="odd: |report.md, line 1|Skipped broken") as caught:
        api.build(runs, tmp_path / "a.html")
    said = runcard("build", runs, "-o", tmp_path / "b.html").err.splitlines()
    assert len(said) == 3
    assert [str(warning.message).removeprefix("Skipped ") for warning in caught] == [
        line.partition(": ")[2] for line in said
    ]


def test_watch_waits_for_a_log_that_is_being_rewritten(tmp_path, monkeypatch):
    log = write_run(tmp_path / "runs/live", learning()[:20]) / "trainer_state.json"
    edits = [""]

    def between_looks(_):
        if not edits:
            raise KeyboardInterrupt
        write(log, edits.pop())

    monkeypatch.setattr(watch, "sleep", between_looks)
    monkeypatch.setattr(study, "sleep", lambda _: write(log, state_text(learning())))
    outcome = runcard("build", tmp_path / "runs", "-o", tmp_path / "site", "--watch")
    (run,) = json.loads((tmp_path / "site/summary.json").read_text())["runs"]
    assert run["last_step"] == 60 and "error" not in outcome.err


def test_watch_follows_a_run_and_rereads_only_what_changed(tmp_path, monkeypatch):
    runs, seen = tmp_path / "runs", []
    write_run(runs / "done", learning(seed=1))
    log = write_run(runs / "live", learning()[:20]) / "trainer_state.json"
    whole = state_text(learning())
    edits = [
        (log, ""),
        (log, whole[: whole.index('"step": 41')]),
        (runs / "report.md", "{{ oops }}"),
        (log, whole),
    ]
    edits.append((runs / "report.md", "Mended."))

    def between_looks(_):
        summary = json.loads((tmp_path / "site/summary.json").read_text())
        seen.append([run["metrics"]["reward"]["count"] for run in summary["runs"][1:]])
        if not edits:
            raise KeyboardInterrupt
        write(*edits.pop(0))

    monkeypatch.setattr(watch, "sleep", between_looks)
    with mock.patch.object(study, "read_source", wraps=study.read_source) as read:
        outcome = runcard("build", runs, "-o", tmp_path / "site", "--watch")
    assert (outcome.status, seen) == (0, [[20], [], [40], [40], [40], [60]])
    assert "report.md, line 1" in outcome.err and "skipped: live/trainer_state.json" in outcome.err
    assert [call.args[0].name for call in read.call_args_list].count("done") == 1


@pytest.mark.parametrize("changed", ["a_seed1", "a_seed2"])
def test_watch_draws_the_mean_of_seeds_anew_when_one_changes(tmp_path, monkeypatch, changed):
    for seed in (1, 2):
        write_run(tmp_path / f"runs/a_seed{seed}", learning(seed=seed))
    edits = [learning(seed=3)]

    def between_looks(_):
        if not edits:
            raise KeyboardInterrupt
        write_run(tmp_path / "runs" / changed, edits.pop())

    monkeypatch.setattr(watch, "sleep", between_looks)
    runcard("build", tmp_path / "runs", "-o", tmp_path / "watched", "--watch")
    runcard("build", tmp_path / "runs", "-o", tmp_path / "fresh")
    assert contents(tmp_path / "watched") == contents(tmp_path / "fresh")
