"""Several trainings in one log, one training in several logs, and how a launch ended."""

import json
import shutil
import struct
import zlib

import pytest
from support import check, only_run, write, write_run

import runcard as api

OUT_OF_MEMORY = 'Traceback (most recent call last):\n  File "a.py", line 9, in <module>\nMemoryError: full\n'


def verl(steps, level=0.0, planned=40):
    rows = (f"step:{s} - critic/score/mean:{level + s / 100:.3f} - training/global_step:{s}\n" for s in steps)
    return f"Total training steps: {planned}\n" + "".join(rows)


def trainer(steps, total, level=0.0, bars=True, **more):
    text = ""
    for step in steps:
        bar = f"\r 10%|#  | {step}/{total} [00:01<00:02]" * bars
        text += f"{bar}\r{ {'loss': level + 1 / step, **more, 'epoch': step / total} }\n{bar}"
    return text


def by_name(path):
    return {run["name"]: run for run in check(path)["runs"]}


def curves(path, key):
    return {run.name: run.history[key].dropna().to_dict() for run in api.load(path)}


def test_each_training_of_a_log_is_a_run_with_its_own_ending(tmp_path):
    false_start = verl(range(1, 4), 0.1) + OUT_OF_MEMORY
    crashed = verl(range(1, 21), 0.5, planned=90) + OUT_OF_MEMORY
    runs = by_name(write(tmp_path / "job.log", false_start + crashed + verl(range(1, 41))))
    assert {name: (r["last_step"], r["planned_steps"], r["crash"]) for name, r in runs.items()} == {
        "job": (40, 40, None),
        "job (training 1)": (20, 90, "MemoryError: full"),
    }
    assert "one other start from scratch, which ended at step 3" in runs["job"]["warnings"][1]


@pytest.mark.parametrize("between", ["", verl(range(1, 3), 0.3)])
def test_a_resumed_launch_still_joins_even_after_a_false_start(tmp_path, between):
    text = verl(range(1, 26)) + OUT_OF_MEMORY + between + verl(range(21, 41), 0.5)
    run = only_run(write(tmp_path / "job.log", text))
    assert (run["resumed_at"], run["crash"], run["metrics"]["critic/score/mean"]["count"]) == ([21], None, 40)


@pytest.mark.parametrize("bars", [True, False])
def test_the_trainers_rows_split_where_the_epoch_starts_again(tmp_path, bars):
    preference = trainer(range(5, 61, 5), 60, bars=bars, **{"rewards/accuracies": 0.6})
    runs = by_name(write(tmp_path / "a.log", trainer(range(1, 81), 80, bars=bars) + preference))
    assert [(run["kind"], run["metrics"]["loss"]["count"]) for run in runs.values()] == [
        ("supervised", 80),
        ("preference", 12),
    ]
    resumed = trainer(range(1, 51), 80, bars=bars) + trainer(range(41, 81), 80, 5, bars=bars)
    (losses,) = curves(write(tmp_path / "b.log", resumed), "loss").values()
    assert (len(losses), losses[40], losses[41]) == (80, 1 / 40, 5 + 1 / 41)


def test_tables_split_too_but_not_for_a_late_evaluation(tmp_path):
    def lines(level):
        rows = []
        for step in range(1, 21):
            rows.append({"step": step, "loss": level + step})
            if step % 5 == 0:
                rows.append({"step": step - 2, "eval_loss": level})
        return "".join(json.dumps(row) + "\n" for row in rows)

    assert only_run(write(tmp_path / "a.jsonl", lines(0)))["resumed_at"] == []
    found = curves(write(tmp_path / "a.jsonl", lines(0) + lines(50)), "eval_loss")
    steps = (3, 8, 13, 18)
    assert found == {"a": dict.fromkeys(steps, 50), "a (training 1)": dict.fromkeys(steps, 0)}


def test_a_training_that_the_folder_has_saved_counts_once(tmp_path):
    write_run(tmp_path / "a", [{"step": step, "loss": 5 + 1 / step} for step in range(1, 21)])
    write(tmp_path / "a/out.log", trainer(range(1, 41), 40) + trainer(range(1, 21), 20, 5))
    assert {name: run["last_step"] for name, run in by_name(tmp_path).items()} == {"a": 20, "a/out": 40}


def test_verl_keeps_its_untrained_score_and_its_printed_settings(tmp_path):
    config = (
        "(Task pid=1) {'actor_rollout_ref': {'actor': {'optim': {'lr': 1e-06}},\n"
        "(Worker pid=2) loading\n"
        "(Task pid=1)                        'rollout': {'temperature': %s}}}\n"
    )
    rows = "step:0 - val-core/a/acc/mean@1:0.125\n" + verl(range(1, 6))
    run = only_run(write(tmp_path / "job.log", config % "0.7" + rows))
    assert (run["metrics"]["val-core/a/acc/mean@1"]["first"], run["warnings"]) == (0.125, [])
    assert run["settings"]["actor_rollout_ref.actor.optim.lr"] == 1e-6
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    assert only_run(write(tmp_path / "job.log", config % code + rows))["settings"] == {"max_steps": 40}
    assert not (tmp_path / "ran").exists()


def test_a_number_that_wandb_cut_short_is_left_out(tmp_path):
    start, end = "step:1 - critic/score/mean:0.5 - ", ":1 - actor/entropy:12"
    line = start + "x" * (4096 - len(start + end)) + end
    assert "actor/entropy" not in only_run(write(tmp_path / "output.log", line + "\n"))["metrics"]


CAUGHT = 'Traceback (most recent call last):\n  File "reward.py", line 3, in score\nValueError: no answer\n'
OF_WORKER = "".join(f"(Worker pid=7) {line}\n" for line in CAUGHT.replace("3", "4").splitlines())


@pytest.mark.parametrize(
    ("during", "after", "last_step", "crash"),
    [
        (CAUGHT, CAUGHT, 20, None),
        (CAUGHT, OF_WORKER, 20, None),
        ("", "Exception ignored in: <function f>\n" + CAUGHT, 20, None),
        ("", OUT_OF_MEMORY, 40, None),
        ("", CAUGHT, 20, "ValueError: no answer"),
        (CAUGHT, CAUGHT + OUT_OF_MEMORY, 20, "MemoryError: full"),
        (CAUGHT, CAUGHT + "Killed\n", 20, "Killed"),
    ],
)
def test_only_an_error_that_ended_training_is_a_crash(tmp_path, during, after, last_step, crash):
    text = verl(range(1, 11)) + during + verl(range(11, last_step + 1)) + after
    assert only_run(write(tmp_path / "job.log", text))["crash"] == crash


def test_a_jobs_two_streams_are_one_run(tmp_path):
    write(tmp_path / "job.out", trainer(range(10, 41, 10), 100, bars=False))
    bars = "".join(f"\r 10%|#  | {step}/100 [00:01<00:02]" for step in range(43))
    write(tmp_path / "job.err", f"{bars}\n{OUT_OF_MEMORY}torch says so\n")
    summary = check(tmp_path)
    (run,) = summary["runs"]
    assert (run["source"], run["last_step"], run["planned_steps"]) == ("job.out", 40, 100)
    assert (run["crash"], summary["skipped"]) == ("MemoryError: full", [])
    (tmp_path / "job.err").rename(tmp_path / "other.err")
    assert only_run(tmp_path)["crash"] is None


def bars_of(steps, total):
    return "".join(f"\r 10%|#  | {step}/{total} [00:01<00:02]" for step in steps) + "\n"


@pytest.mark.parametrize(("out", "err"), [("stdout.log", "stderr.log"), ("a_out.txt", "a_err.txt")])
def test_two_streams_may_differ_in_a_word_and_the_one_with_rows_gives_the_name(tmp_path, out, err):
    rows = trainer(range(10, 41, 10), 100, bars=False)
    ending = bars_of(range(43), 100) + OUT_OF_MEMORY + "torch says so\n"
    for with_rows, other in ((out, err), (err, out)):
        write(tmp_path / with_rows, rows)
        write(tmp_path / other, ending if other == err else "starting\n" + bars_of(range(43), 100))
        summary = check(tmp_path)
        (run,) = summary["runs"]
        assert (run["name"], run["planned_steps"], summary["skipped"]) == (with_rows[:-4], 100, [])
        assert run["crash"] == ("MemoryError: full" if other == err else None)


def test_each_training_gets_its_own_bar_from_the_other_stream(tmp_path):
    second = trainer(range(5, 61, 5), 80, 3, bars=False)
    write(tmp_path / "a.out", trainer(range(10, 101, 10), 100, bars=False) + second)
    first_bars = bars_of(range(51), 100) + bars_of(range(8), 7) + bars_of(range(51, 101), 100)
    write(tmp_path / "a.err", first_bars + bars_of(range(63), 80))
    assert [(r["last_step"], r["planned_steps"]) for r in check(tmp_path)["runs"]] == [(100, 100), (60, 80)]
    write(tmp_path / "a.err", first_bars)
    assert [run["planned_steps"] for run in check(tmp_path)["runs"]] == [None, None]


def test_an_error_that_the_other_streams_bar_went_on_from_is_no_crash(tmp_path):
    write(tmp_path / "a.out", trainer(range(10, 41, 10), 100, bars=False))
    write(tmp_path / "a.err", bars_of(range(5), 100) + CAUGHT + bars_of(range(5, 41), 100))
    assert only_run(tmp_path)["crash"] is None
    write(tmp_path / "a.err", bars_of(range(41), 100) + CAUGHT + bars_of([40], 100))
    assert only_run(tmp_path)["crash"] == "ValueError: no answer"


@pytest.mark.parametrize(
    ("more", "planned"),
    [(lambda _: {}, None), (lambda s: {"total_steps": 64 * s}, None), (lambda _: {"total_steps": 50}, 50)],
    ids=["no total", "running count", "plan"],
)
def test_json_lines_have_a_plan_only_if_they_state_one(tmp_path, more, planned):
    text = "".join(json.dumps({"step": s, "loss": 1 / s} | more(s)) + "\n" for s in range(1, 9))
    run = only_run(write(tmp_path / "a.jsonl", text))
    assert (run["planned_steps"], run["settings"]) == (planned, {"max_steps": 50} if planned else {})


def test_named_json_lines_need_no_known_metric(tmp_path):
    path = write(tmp_path / "a.jsonl", '{"step": 1, "cost": 2}\n{"step": 2, "cost": 1}\n')
    assert curves(path, "cost") == {"a": {1: 2, 2: 1}}


def wandb_file(name, losses):
    def field(number, payload):
        tag = number << 3 | 2
        return (
            (bytes([tag]) if tag < 128 else bytes([tag & 127 | 128, tag >> 7]))
            + bytes([len(payload)])
            + payload
        )

    def item(key, value):
        return field(1, field(1, key) + field(16, str(value).encode()))

    records = [field(17, field(8, name.encode()))]
    records += [field(2, item(b"_step", step) + item(b"loss", loss)) for step, loss in losses.items()]
    return b":W&B\xe1\xbe\0" + b"".join(
        struct.pack("<IHB", zlib.crc32(b"\1" + r), len(r), 1) + r for r in records
    )


def write_wandb_launches(folder):
    write(folder / "wandb/run-20260101_1-abc/run-abc.wandb", wandb_file("ours", {1: 9, 2: 8, 3: 7}))
    write(folder / "wandb/run-20260102_1-abc/run-abc.wandb", wandb_file("ours", {3: 3, 4: 2}))
    write(folder / "wandb/run-20260103_1-xyz/run-xyz.wandb", wandb_file("other", {5: 1, 6: 1}))


def write_inbox(folder):
    for writer, part, steps in (("ff", 0, (1, 2)), ("ff", 1, (3,)), ("aa", 0, (4, 5))):
        records = [
            {
                "v": 1,
                "kind": "metric",
                "project": "p",
                "run": "mine",
                "run_id": "r",
                "metrics": {"loss": 1 / s},
            }
            | {"step": s, "timestamp": f"2026-01-01T00:00:0{s}", "config": {"lr": 0.1} if s == 1 else None}
            for s in steps
        ]
        write(folder / f"inbox/{writer}/{part:08}.jsonl", "".join(json.dumps(r) + "\n" for r in records))


def test_the_launches_of_a_wandb_run_are_joined_by_its_id(tmp_path):
    write_wandb_launches(tmp_path)
    assert curves(tmp_path, "loss") == {"ours": {1: 9, 2: 8, 3: 3, 4: 2}, "other": {5: 1, 6: 1}}


def test_the_parts_of_trackios_inbox_are_one_run(tmp_path):
    write_inbox(tmp_path / "trackio")
    run = only_run(tmp_path)
    assert (run["name"], run["settings"], run["resumed_at"]) == ("mine", {"lr": 0.1}, [])
    assert {key: metric["count"] for key, metric in run["metrics"].items()} == {"loss": 5}


@pytest.mark.parametrize(
    ("axis", "step_name", "steps"), [((64, 128), "seen", [64, 128]), ((0.5, 0.7), "Row", [1, 2])]
)
def test_a_wandb_export_may_have_any_axis(tmp_path, axis, step_name, steps):
    write(tmp_path / "x.csv", f"seen,a - cost,a - cost__MIN\n{axis[0]},3,3\n{axis[1]},2,2\n")
    assert (only_run(tmp_path)["step_name"], list(curves(tmp_path, "cost")["a"])) == (step_name, steps)


def test_older_verls_untrained_score_starts_the_curve(tmp_path):
    runs = tmp_path / "runs"
    scores = "step:0 - test_score/a:0.125 - test_score/b:0.1\n{}step:6 - val/test_score/a:0.375\n"
    write(runs / "job.log", scores.format(verl(range(1, 6))))
    assert curves(runs, "val/test_score/a") == {"job": {0: 0.125, 6: 0.375}}
    assert [key for key in only_run(runs)["metrics"] if key.startswith("test")] == ["test_score/b"]


def test_a_logs_name_hides_all_of_its_trainings_and_groups_only_the_longest(tmp_path):
    preference = trainer(range(1, 21), 20, 7, **{"rewards/accuracies": 0.625})
    for seed in (1, 2):
        write(tmp_path / f"sft_seed{seed}.log", trainer(range(1, 41), 40, seed) + preference)
    shutil.copy(tmp_path / "sft_seed1.log", tmp_path / "junk.log")
    write(tmp_path / "runcard.toml", 'hide_runs = ["junk"]\n[groups]\nboth = ["sft_*"]\n')
    assert {name: run["group"] for name, run in by_name(tmp_path).items()} == {
        "sft_seed1": "both",
        "sft_seed1 (training 2)": None,
        "sft_seed2": "both",
        "sft_seed2 (training 2)": None,
    }
