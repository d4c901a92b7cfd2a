"""Reading what a model wrote, however it was saved."""

import csv
import io
import json
import pickle
import shutil
from collections import Counter
from itertools import pairwise

import pandas as pd
import pytest
from support import check, learning, only_run, runcard, write, write_run

import runcard as api
from runcard.link.sources.found import find_all
from runcard.link.sources.inputs import fingerprint
from runcard.read.completions import sampling
from runcard.scan.remote import local_roots


def rollouts(steps=(1, 2, 3), prompts="pq", **more):
    """Two for each prompt. The prompts take turns, as in a rebalanced batch."""
    return [
        {"step": step, "prompt": prompt, "completion": f'{prompt}, "{step}"\n{nth}', "reward": nth} | more
        for step in steps
        for nth in (0, 1)
        for prompt in prompts
    ]


def without(rows, *columns):
    return [{name: cell for name, cell in row.items() if name not in columns} for row in rows]


def renamed(rows, **names):
    return [{names.get(name, name): cell for name, cell in row.items()} for row in rows]


def save(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.name.endswith(".table.json"):
        write(path, json.dumps({"columns": list(rows[0]), "data": [list(row.values()) for row in rows]}))
    elif path.suffix == ".parquet":
        pd.DataFrame(rows).to_parquet(path, row_group_size=5)
    elif path.suffix == ".jsonl":
        write(path, "".join(json.dumps(row) + "\n" for row in rows))
    else:
        pd.DataFrame(rows).to_csv(path, sep="\t" if path.suffix == ".tsv" else ",", index=False)
    return path


def by_column(rows):
    return {name: [str(row[name]) if name == "step" else row[name] for row in rows] for name in rows[0]}


def loaded(path):
    (run,) = api.load(path)
    return run


def one(tmp_path, name="completions.jsonl", **row):
    save(tmp_path / name, [{"step": 1, "completion": "a"} | row])
    return loaded(tmp_path).completions.at(1)[0]


def as_trl(folder):
    for step in (1, 2, 3):
        save(folder / f"completions/completions_{step:05}.parquet", rollouts([step]))


def as_swift(folder):
    save(folder / "completions.jsonl", [by_column(rollouts([step])) for step in (1, 2, 3)])


def as_verl(folder, steps=(1, 2, 3), place="dumped"):
    for step in steps:
        rows = renamed(rollouts([step], gts="4"), prompt="input", completion="output", reward="score")
        save(folder / f"{place}/{step}.jsonl", rows)


def as_wandb(folder):
    for step, counter in ((1, 8), (2, 9), (3, 10)):
        save(folder / f"files/media/table/completions_{counter}_0a1b.table.json", rollouts([step]))


def as_groups(folder):
    lines = []
    for step in (1, 2, 3):
        for prompt in "pq":
            group = by_column(rollouts([step], prompt))
            lines.append(
                {"step": step, "prompt": prompt, "completions": group["completion"], "rewards": [0, 1]}
            )
    save(folder / "samples.jsonl", lines)


def by_process(folder):
    for rank, prompt in enumerate("pq"):
        save(folder / f"rollouts_rank{rank}.jsonl", rollouts(prompts=prompt))


def named_by_step(folder):
    for step in (1, 2, 3):
        save(folder / f"rollouts/step_{step}.csv", without(rollouts([step]), "step"))


LAYOUTS = {
    "trl": as_trl,
    "swift": as_swift,
    "verl": as_verl,
    "wandb": as_wandb,
    "groups": as_groups,
    "ranks": by_process,
    "named": named_by_step,
    "jsonl": lambda folder: save(folder / "x.jsonl", renamed(rollouts(), completion="response")),
    "csv": lambda folder: save(folder / "x.csv", renamed(rollouts(), step="Global Step", prompt="Question")),
    "tsv": lambda folder: save(folder / "logs/x.tsv", rollouts()),
    "parquet": lambda folder: save(folder / "rollouts.parquet", rollouts()),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("zipped", [False, True])
def test_every_layout_gives_the_same_completions_to_the_run_beside_it(tmp_path, layout, zipped):
    folder = write_run(tmp_path / "runs/a", learning())
    LAYOUTS[layout](folder)
    path = shutil.make_archive(tmp_path / "runs", "zip", tmp_path / "runs") if zipped else folder
    report = check(path)
    assert len(report["runs"]) == 1 and not report["skipped"] and not report["runs"][0]["warnings"]
    with local_roots([str(path)]) as (root,):
        saved = pickle.loads(pickle.dumps(loaded(root).completions))
        assert (saved.count, saved.steps, saved.is_evaluation, saved.held_out) == (12, [1, 2, 3], False, None)
        assert [(c.prompt, c.text, c.total, c.rewards) for c in saved.at(2)] == [
            (prompt, f'{prompt}, "2"\n{nth}', nth, {}) for prompt in "pq" for nth in (0, 1)
        ]
        assert sorted(saved.sample(), key=repr) == sorted(saved, key=repr)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_completions_without_a_log_make_a_run(tmp_path, layout):
    LAYOUTS[layout](tmp_path / "a")
    run = loaded(tmp_path)
    assert run.name.split("/")[0] == "a" and "computed from the saved completions" in str(run.warnings[0])
    assert run.history.loc[3].to_dict() == pytest.approx(
        {"reward": 0.5, "reward_std": 0.5**0.5, "frac_reward_zero_std": 0, "text/characters": 8}
    )


def test_a_total_is_made_up_of_functions_only_with_a_word_on_it(tmp_path):
    save(tmp_path / "a/completions.csv", without(rollouts(accuracy=1, format_reward=0.5), "reward"))
    save(tmp_path / "b/completions.csv", without(rollouts(), "reward", "prompt"))
    summed, bare = api.load(tmp_path)
    assert summed.history["reward"][1] == 1.5 and summed.history["rewards/format_reward/mean"][1] == 0.5
    assert "weights of 1" in str(summed.warnings[0]) and "weights" not in str(bare.warnings[0])
    assert bare.completions.at(1)[0].prompt == "" and "reward_std" not in bare.series
    assert [run["name"] for run in check(tmp_path)["runs"]] == ["a", "b"]


CHAT = [
    {
        "role": "assistant",
        "reasoning_content": "Add é.",
        "content": None,
        "tool_calls": [{"type": "function", "function": {"name": "run", "arguments": '{"code": "a\\nb"}'}}],
    },
    {"role": "tool", "content": "3"},
    {"role": "assistant", "thinking": "Done.", "content": [{"type": "text", "text": "3"}]},
]


@pytest.mark.parametrize("form", [list, json.dumps, repr, lambda chat: list(map(json.dumps, chat))])
def test_messages_keep_their_thoughts_and_show_their_tool_calls(tmp_path, form):
    assert one(tmp_path, completion=form(CHAT)).text == (
        '<think>Add é.</think>\n<tool_call>run(code="a\nb")</tool_call>\n<think>Done.</think>\n3'
    )


@pytest.mark.parametrize("text", ['{"answer": 4}', '[{"role": "cook"}]', '{"cut', "[{'role': f(1)}]"])
def test_an_answer_in_json_stays_as_written(tmp_path, text):
    assert one(tmp_path, completion=text).text == text


def test_only_reward_functions_count_as_rewards(tmp_path):
    others = {"gold": 4, "prompt_id": 7, "n_tokens": 9, "action": 2, "entropy": 0.3, "reward_mean": 0.5}
    row = others | {"wit": 0.5, "length_penalty": -1, "acc": True, "correct_answer": 4}
    assert one(tmp_path, **row, reward=2).rewards == {"length_penalty": -1, "acc": 1}
    assert one(tmp_path, **row, advantage=2).rewards == {"wit": 0.5, "length_penalty": -1, "acc": 1}
    nested = one(tmp_path, rewards={"wit": 1, "total": 3})
    assert (nested.rewards, nested.total) == ({"wit": 1}, 3)
    write_run(tmp_path, [each | {"rewards/wit/mean": 1, "rewards/score/mean": 1} for each in learning()])
    named = one(tmp_path, **row, score=0.25)
    assert (named.rewards, named.total) == ({"wit": 0.5, "score": 0.25}, None)


@pytest.mark.parametrize(
    ("column", "cut_off"),
    [({"finish_reason": "length"}, True), ({"finish_reason": "stop"}, False), ({"truncated": True}, True),
     ({"truncated": 0}, False), ({"has_eos": False}, True), ({"length": 9}, None)],
)  # fmt: skip
def test_a_column_tells_what_was_cut_off(tmp_path, column, cut_off):
    assert one(tmp_path, "completions.csv", **column).cut_off is cut_off


def steps_of(folder):
    saved = loaded(folder).completions
    return saved.steps, saved.held_out.steps


def test_evaluation_is_kept_apart_by_folder_column_or_step_0(tmp_path):
    as_verl(tmp_path / "a", place="rollouts")
    as_verl(tmp_path / "a", [2], place="validation")
    assert steps_of(tmp_path / "a") == ([1, 2, 3], [2])
    assert loaded(tmp_path / "a").history["eval_reward"].dropna().to_dict() == {2: 0.5}
    save(tmp_path / "b/x.csv", rollouts(mode="train") + rollouts([1, 3], mode="eval"))
    assert steps_of(tmp_path / "b") == ([1, 2, 3], [1, 3])
    as_verl(write_run(tmp_path / "c", learning()), place="one")
    as_verl(tmp_path / "c", [0, 3], place="other")
    assert steps_of(tmp_path / "c") == ([1, 2, 3], [0, 3])


def test_what_a_trainer_saved_last_at_an_evaluation_is_from_that_evaluation(tmp_path):
    log = [*learning()[:2], {"step": 2, "eval_reward": 0.5}, *learning()[2:]]
    as_trl(write_run(tmp_path / "trl", log))
    assert steps_of(tmp_path / "trl") == ([1, 3], [2])
    lines = [by_column(without(rollouts([step]), "reward")) for step in (1, 2, 2, 3)]
    save(write_run(tmp_path / "swift", log) / "completions.jsonl", lines)
    assert steps_of(tmp_path / "swift") == ([1, 2, 3], [2])
    save(write_run(tmp_path / "own", log) / "completions.jsonl", rollouts())
    assert loaded(tmp_path / "own").completions.held_out is None


def test_verls_growing_table_is_read_once_as_evaluation(tmp_path):
    rows = [
        {
            "step": step,
            "input_1": "p",
            "output_1": "a",
            "score_1": 1,
            "input_2": "q",
            "output_2": "b",
            "score_2": 0,
        }
        for step in (0, 5, 10)
    ]
    for counter, saved in ((0, 1), (9, 2), (10, 3)):
        save(tmp_path / f"media/table/val/generations_{counter}_ff.table.json", rows[:saved])
    run = loaded(tmp_path)
    assert (run.completions.count, run.completions.is_evaluation, len(run.warnings)) == (6, True, 1)
    assert [(c.prompt, c.text, c.total) for c in run.completions.at(5)] == [("p", "a", 1), ("q", "b", 0)]
    assert "eval_reward" in run.series and "reward" not in run.series


@pytest.mark.parametrize("name", ["completions.jsonl", "completions.csv"])
@pytest.mark.parametrize(
    ("launches", "kept"),
    [([(1, 2, 3, 4, 5), (3, 4)], "aabb"), ([(1, 2), (1, 2, 3)], "bbb"), ([(1, 2, 3), (1, 2)], "aaa")],
)
def test_restarts_in_one_file_are_not_mixed(tmp_path, name, launches, kept):
    save(tmp_path / name, rollouts(launches[0], completion="a") + rollouts(launches[1], completion="b"))
    run = loaded(tmp_path)
    assert "".join(c.text for c in run.completions) == "".join(4 * launch for launch in kept)
    assert "as after a restart" in str(run.warnings[1])


@pytest.mark.parametrize("column", ["prompt", "reward"])
def test_a_table_in_another_order_is_no_restart(tmp_path, column):
    rows = [row | {"reward": at * 7 % 11} for at, row in enumerate(rollouts(range(1, 13)))]
    save(tmp_path / "completions.csv", sorted(rows, key=lambda row: row[column]))
    assert loaded(tmp_path).completions.count == 48


def test_items_of_a_benchmark_and_data_sets_are_no_completions(tmp_path):
    items = renamed(without(rollouts(correct=1), "step", "reward"), completion="response")
    save(write_run(tmp_path, learning()) / "eval/step100.jsonl", items)
    save(tmp_path / "data/train.jsonl", without(rollouts(), "step"))
    save(tmp_path / "data/train.parquet", without(rollouts(), "step"))
    assert loaded(tmp_path).completions is None and not check(tmp_path)["skipped"]


def test_a_log_with_a_sample_in_each_row_stays_a_log(tmp_path):
    save(tmp_path / "a.csv", [row | {"kl": 0.1, "response": "So."} for row in learning()])
    save(tmp_path / "b.csv", [row | {"generation": row["step"]} for row in learning(seed=1)])
    with_text, with_count = api.load(tmp_path)
    assert "kl" in with_text.series and with_text.completions.count == 60 and with_count.completions is None


def test_completions_without_steps_are_counted_in_rows_or_left_out_with_the_cause(tmp_path):
    rows = sorted(without(rollouts([1], "pqr"), "step"), key=lambda row: row["prompt"])
    run = loaded(save(tmp_path / "completions.jsonl", rows))
    assert (run.step_name, run.completions.steps) == ("Row", [1, 3, 5]) and "no steps" in str(run.warnings[1])
    assert loaded(write_run(tmp_path, learning())).completions is None
    assert runcard("build", tmp_path, "-o", tmp_path / "a.html").status == 0
    assert "its completions have no step" in (tmp_path / "a.html").read_text()


def test_each_run_gets_its_own_completions(tmp_path):
    for seed, name in enumerate("ab"):
        save(tmp_path / f"flat/{name}_metrics.csv", learning(seed=seed))
        save(tmp_path / f"logs/{name}2.csv", learning(seed=seed + 2))
        as_verl(tmp_path, [seed + 7], place=f"rollouts/{name}2")
    for step, name in enumerate("abc", 1):
        save(tmp_path / f"flat/{name}_completions.csv", rollouts([step]))
    assert {run.name: run.completions.steps for run in api.load(tmp_path)} == {
        "flat/a_metrics": [1], "flat/b_metrics": [2], "flat/c": [3], "logs/a2": [7], "logs/b2": [8],
    }  # fmt: skip


@pytest.mark.parametrize("name", ["completions.jsonl", "completions.csv"])
def test_a_cut_off_last_row_is_left_out_with_a_warning(tmp_path, name):
    path = save(write_run(tmp_path, learning()) / name, rollouts())
    path.write_bytes(path.read_bytes()[:-8])
    assert loaded(tmp_path).completions.count == 11 and "cut-off" in only_run(tmp_path)["warnings"][0]


def test_a_csv_from_a_spreadsheet_reads_the_same(tmp_path):
    text = io.StringIO()
    table = csv.writer(text, delimiter=";")
    table.writerows([["Samples"], ["Step", "Completion", "Reward"], [1, "a;\r\nb", "0,5"], ["", "", ""]])
    (tmp_path / "x.csv").write_bytes(text.getvalue().encode("utf-8-sig"))
    assert [(c.text, c.total) for c in loaded(tmp_path).completions] == [("a;\nb", 0.5)]


def test_a_watcher_sees_new_and_grown_files(tmp_path):
    write_run(tmp_path, learning())
    seen = []
    for steps in ([], [1], [1, 2]):
        if steps:
            save(tmp_path / "rollouts/x.csv", rollouts(steps))
        seen.append(fingerprint(find_all([tmp_path]).sources[0]))
    assert all(before != after for before, after in pairwise(seen))


@pytest.mark.parametrize(("bound", "most"), [("MOST_COMPLETIONS", 120), ("MOST_BYTES", 1500)])
@pytest.mark.parametrize("name", ["completions.jsonl", "completions.csv", "completions.parquet"])
def test_a_sample_is_of_whole_recurring_groups_from_spread_steps(tmp_path, monkeypatch, bound, most, name):
    monkeypatch.setattr(sampling, bound, most)
    monkeypatch.setattr(sampling, "MOST_STEPS", 10)
    save(tmp_path / name, rollouts(range(100, 191), "abcdefghijklmnopqrst"))
    run = loaded(tmp_path)
    sample = run.completions.sample()
    size = len(sample) if bound == "MOST_COMPLETIONS" else sum(len(c.text) for c in sample)
    assert run.completions.count == 3640 and 0.8 * most < size <= most
    assert len(run.series["text/characters"]) == 91
    assert list(dict.fromkeys(c.step for c in sample)) == list(range(100, 191, 10))
    assert set(Counter((c.step, c.prompt) for c in sample).values()) == {2}
    assert set(Counter(c.prompt for c in sample).values()) == {20}


def test_large_groups_are_sampled_whole_at_fewer_steps(tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_COMPLETIONS", 100)
    save(tmp_path / "completions.jsonl", rollouts(range(41), "p" * 10))
    sample = loaded(tmp_path).completions.sample()
    assert Counter(c.step for c in sample) == dict.fromkeys((0, 10, 20, 30, 40), 20)
