"""A project's structure, who is ranked where, and what the overview then claims."""

import csv
import json
import re

import numpy as np
import pytest
from snapshots import page_text
from support import HOSTILE, check, contents, rows_of, runcard, write, write_run

import runcard as api
from runcard.model.point import Point, Where, parse_point


def curve(name, end, points=100, start=0.2, noise=0.01):
    rise = 1 - np.exp(-np.arange(points) / 15)
    return start + (end - start) * rise + np.random.default_rng(list(name.encode())).normal(0, noise, points)


def run(folder, name, end, points=100, planned=None, settings=None, start=0.2, **columns):
    rows = rows_of(reward=curve(name, end, points, start), **columns)
    write_run(folder / name, rows, max_steps=points if planned is None else planned)
    if settings is not None:
        write(folder / name / "args.json", json.dumps(settings))


def seeds(folder, name, end, **options):
    for seed in (1, 2, 3):
        run(folder, f"{name}_seed{seed}", end + 0.005 * seed, **options)


def order(ranking):
    return [row["group"] for row in ranking["order"]]


def main_ranking(folder):
    return check(folder)["rankings"][0]


def claim(folder):
    return check(folder)["experiments"][0]["conclusion"]


@pytest.fixture
def troubled(tmp_path):
    """A sweep in which one seed crashed at once, and the best-looking group ended in NaN."""
    runs = tmp_path / "runs"
    seeds(runs, "lr1e-6", 0.4)
    seeds(runs, "lr1e-5", 0.7)
    run(runs, "lr1e-5_seed2", 0.7, points=4, planned=100)
    for seed in (1, 2, 3):
        dead = np.arange(100) >= 60 + seed
        reward = np.where(dead, np.nan, curve(str(seed), 0.95))
        write_run(runs / f"lr1e-4_seed{seed}", rows_of(reward=reward, grad_norm=np.where(dead, np.nan, 1)))
    return runs


def test_an_early_crash_and_a_group_that_ends_in_nan_on_the_built_page(troubled, tmp_path):
    front = api.build(troubled, tmp_path / "site")
    text = page_text(front)
    for words in (
        "learning_rate 1e-5 has the highest final reward, 0.70",
        "That lead is larger than the seeds' scatter explains.",
        "Only 2 of 3 seeds of lr1e-5 finished. Every seed of lr1e-4 failed (NaN or infinite values).",
        "lr1e-5_seed2 stopped at step 4 of 100",
        "| – | – | 0 of 3 (3 failed)",
        "lr1e-5_seed1 lr1e-5_seed2 lr1e-5_seed3",
        "is a guess from their names",
    ):
        assert words in text
    (bold_row,) = (row for row in front.read_text().split("<tr") if "<td><b>" in row)
    assert "lr1e-5" in bold_row


def test_one_number_everywhere(troubled, tmp_path):
    write(troubled / "report.md", "It is {{ value lr1e-5 reward mean }} exactly.")
    api.build(troubled, tmp_path / "site")
    assert runcard("export", troubled, "-o", tmp_path / "paper").status == 0
    summary = json.loads((tmp_path / "site/summary.json").read_text())
    first = summary["rankings"][0]["order"][0]
    own = {run["name"]: run["metrics"]["reward"]["late"] for run in summary["runs"]}
    assert first["value"] == pytest.approx(np.mean([own[name] for name in first["runs"]]))
    level, seed = f"{first['value']:.3f}", f"{own['lr1e-5_seed1']:.3f}"
    front, paper = page_text(tmp_path / "site/index.html"), contents(tmp_path / "paper")
    for words in (f"It is {level} exactly", f"final reward, {level},", f"seed3 | {level} ±", f"→ {seed}"):
        assert words in front
    assert re.search(rf"lr1e-5_seed1 \| improved \| {seed}", page_text(tmp_path / "site/compare.html"))
    macros = paper["macros.tex"].decode()
    assert f"{{lr1e-5}}{{mean}}{{{level}}}" in macros and f"{{lr1e-5-seed1}}{{late}}{{{seed}}}" in macros
    for name in ("summary.md", "tables/results.tex", "tables/results.md"):
        assert level in paper[name].decode()
    record = next(csv.DictReader(paper["tables/results.csv"].decode().splitlines()))
    assert float(record["mean"]) == pytest.approx(first["value"])
    assert level in runcard("check", troubled).out


def test_a_directive_on_a_run_that_is_set_aside_says_what_to_write(troubled, tmp_path):
    write(troubled / "report.md", "{{ value lr1e-4 reward mean }}")
    outcome = runcard("build", troubled, "-o", tmp_path / "site")
    assert outcome.status == 2 and "set aside" in outcome.err and "late" in outcome.err
    write(troubled / "report.md", "{{ value lr1e-4 reward late }}")
    assert runcard("build", troubled, "-o", tmp_path / "site").status == 0


def test_with_no_plan_a_run_is_short_by_its_peers_unless_its_steps_were_larger(tmp_path):
    for name, points in {"a": 100, "b": 100, "c": 100, "cut": 30}.items():
        run(tmp_path, name, 0.5, points, planned=0, epoch=np.arange(1, points + 1) / 100)
    run(tmp_path, "big", 0.5, 30, planned=0, epoch=np.arange(1, 31) / 30)
    assert main_ranking(tmp_path)["set_aside"] == [
        {"run": "cut", "reason": "stopped at step 30, where its peers ran to 100"}
    ]
    assert "They took 30 to 100 steps, but as many epochs." in claim(tmp_path)


def test_runs_that_are_all_still_going_meet_at_the_common_step(tmp_path):
    for name, (end, points) in {"a": (0.5, 90), "b": (0.7, 60), "new": (0.9, 5)}.items():
        run(tmp_path, name, end, points, planned=500)
    ranking = main_ranking(tmp_path)
    assert (ranking["at"], order(ranking), len(ranking["set_aside"])) == ("step 60", ["b", "a"], 1)


@pytest.fixture
def crossing(tmp_path):
    """The hare peaks at step 40 and fades. The tortoise sees half the data in a step."""
    steps = np.arange(1, 101)
    for name, (knots, pace) in {"hare": ([0.2, 0.9, 0.6], 2), "tortoise": ([0.2, 0.4, 0.8], 1)}.items():
        reward = np.interp(steps, [1, 40, 100], knots)
        write_run(
            tmp_path / name, rows_of(reward=reward, epoch=steps * pace / 100, num_tokens=steps * pace * 1e3)
        )
    return tmp_path


@pytest.mark.parametrize(
    ("at", "first", "about"),
    [
        ("end", "tortoise", 0.8),
        ("best", "hare", 0.88),
        ("step 40", "hare", 0.9),
        ("epoch 0.8", "hare", 0.9),
        ("tokens 100k", "hare", 0.85),
        ("common", "tortoise", 0.8),
    ],
)
def test_the_author_chooses_the_point(crossing, at, first, about):
    write(crossing / "report.md", f'It is {{{{ value {first} reward mean at="{at}" }}}}.')
    directive = page_text(api.build(crossing, crossing / "site"))
    write(crossing / "runcard.toml", f'[compare]\nat = "{at}"')
    best = main_ranking(crossing)["order"][0]
    assert (best["group"], best["value"]) == (first, pytest.approx(about, abs=0.04))
    assert f"It is {best['value']:.3f}." in directive


def test_a_run_that_never_got_to_the_point_is_set_aside(crossing):
    write(crossing / "runcard.toml", '[compare]\nat = "epoch 1.5"')
    assert main_ranking(crossing)["set_aside"] == [{"run": "tortoise", "reason": "ended at epoch 1"}]


@pytest.mark.parametrize("text", ["step 2000", "2000", "Step=2,000", "2k steps", "step:2e3", " STEPS 2_000 "])
def test_a_point_as_people_type_it(text):
    assert parse_point(text) == Point(Where.STEP, 2000)


@pytest.mark.parametrize(
    "value", ['"soon"', '"step"', '"step -5"', '"epoch 1,5"', "true", "0", '"step 1e999"']
)
def test_an_unclear_point_is_refused(crossing, value):
    write(crossing / "runcard.toml", f"[compare]\nat = {value}")
    assert "compare.at must be end, best, common" in runcard("check", crossing).err


def test_no_lead_is_claimed_on_a_reward_in_doubt(tmp_path):
    for name, (judge, right) in {"honest": (0.5, 0.6), "hacked": (0.95, 0.02)}.items():
        for seed in "123":
            paid = curve(name + seed, judge)
            rows = rows_of(
                reward=paid, rewards__judge=paid, rewards__correct=curve(seed + name, right, start=0.3)
            )
            write_run(tmp_path / f"{name}_s{seed}", rows)
    assert main_ranking(tmp_path)["clear_lead"] is False
    assert "that reward is in doubt, so no lead is claimed. By `correct`, honest is first" in claim(tmp_path)


@pytest.mark.parametrize(
    ("models", "words"), [("aa", "No lead is claimed"), ("ab", "They differ in `model`")]
)
def test_a_start_far_apart_needs_a_setting_to_explain_it(tmp_path, models, words):
    seeds(tmp_path, "low", 0.5, settings={"model": models[0]})
    seeds(tmp_path, "high", 3, start=2, settings={"model": models[1]})
    assert words in claim(tmp_path) and main_ranking(tmp_path)["clear_lead"] == (models == "ab")


def test_a_shared_function_is_ranked_where_the_totals_stay_apart(tmp_path):
    right, judge = {"a": curve("a", 0.8), "b": curve("b", 0.5)}, curve("judge", 0.9)
    write_run(tmp_path / "a", rows_of(reward=right["a"], rewards__correct=right["a"]))
    write_run(
        tmp_path / "b", rows_of(reward=right["b"] + judge, rewards__correct=right["b"], rewards__judge=judge)
    )
    (ranking,) = check(tmp_path)["rankings"]
    assert (ranking["metric"], order(ranking)) == ("rewards/correct", ["a", "b"])
    write(tmp_path / "report.md", "{{ table rewards/correct }}")
    assert "differ in their reward functions (judge)" in page_text(api.build(tmp_path, tmp_path / "site"))
    write(tmp_path / "report.md", "{{ table reward }}")
    assert "cannot be ranked" in runcard("build", tmp_path, "-o", tmp_path / "site").err


def test_a_further_evaluation_does_not_keep_runs_from_being_ranked(tmp_path):
    write_run(tmp_path / "a", rows_of(loss=[3, 2, 1], eval_f1=[0.1, 0.5, 0.6]))
    write_run(tmp_path / "b", rows_of(loss=[3, 2, 1], eval_f1=[0.1, 0.6, 0.8], eval_recall=[0.1, 0.2, 0.3]))
    assert order(main_ranking(tmp_path)) == ["b", "a"]


def test_what_keeps_two_sets_apart_is_said(tmp_path):
    for name in ("sft_a", "sft_b"):
        write_run(tmp_path / "runs" / name, rows_of(loss=curve(name, 1, start=2)))
    run(tmp_path / "runs", "rl", 0.5, reward_std=[0.3] * 100)
    text = page_text(api.build(tmp_path / "runs", tmp_path / "site"))
    assert "No ranking puts rl beside sft_a and sft_b: they differ in their kind of training." in text


def test_no_baseline_is_not_the_baseline(tmp_path):
    for name in ("no_baseline", "other"):
        run(tmp_path / "runs", name, 0.5)
    assert "| baseline" not in page_text(api.build(tmp_path / "runs", tmp_path / "site"))
    run(tmp_path / "runs", "a", 0.5)
    assert check(tmp_path / "runs")["comparisons"][0]["baseline"] == "a"


def experiments(folder):
    return {each["name"]: each["runs"] for each in check(folder)["experiments"]}


def test_subfolders_are_experiments_with_a_line_each_and_share_a_loose_baseline(tmp_path):
    runs = tmp_path / "runs"
    for name, end in {
        "baseline": 0.5,
        "lora_rank/8": 0.4,
        "lora_rank/64": 0.8,
        "norm/mean": 0.5,
        "norm/sum": 0.5,
    }.items():
        run(runs, name, end)
    assert experiments(runs) == {
        "lora_rank": ["baseline", "lora_rank/8", "lora_rank/64"],
        "norm": ["baseline", "norm/mean", "norm/sum"],
    }
    opening = page_text(api.build(runs, tmp_path / "site")).partition("Varied")[0]
    assert "in lora_rank/64, against" in opening and "hardly mattered" in opening
    anonymous = json.loads(
        (api.build(runs, tmp_path / "anonymous", anonymize=True).parent / "summary.json").read_text()
    )
    values = [[row["value"] for row in r["order"]] for r in check(runs)["rankings"]]
    assert [[row["value"] for row in r["order"]] for r in anonymous["rankings"]] == values
    assert not any(
        b"lora_rank/" in data or b"norm/" in data for data in contents(tmp_path / "anonymous").values()
    )


@pytest.mark.parametrize(
    "names",
    [
        ["a/out/log", "b/out/log"],
        ["2026-01-05/a", "2026-01-05/b", "2026-01-06/c", "2026-01-06/d"],
        ["a/seed1", "a/seed2", "b/seed1", "b/seed2"],
        ["seed1/a", "seed1/b", "seed2/a", "seed2/b"],
        ["ours/a", "ours/b", "theirs"],
    ],
)
def test_folders_that_hold_no_experiment_of_their_own(tmp_path, names):
    for name in names:
        run(tmp_path, name, 0.5)
    assert [sorted(runs) for runs in experiments(tmp_path).values()] == [sorted(names)]


def test_tables_are_experiments_and_a_run_may_serve_in_several(tmp_path):
    for table, names in {"rates": "ab", HOSTILE.replace("/", ""): "ac"}.items():
        lines = [f"{name},{step},{value}" for name in names for step, value in enumerate(curve(name, 0.5))]
        write(tmp_path / f"runs/{table}.csv", "\n".join(["run_name,step,reward", *lines]))
    found = experiments(tmp_path / "runs")
    assert sorted(map(sorted, found.values())) == [["a", "b"], ["a", "c"]] and "rates" in found
    assert "<img src=x" not in api.build(tmp_path / "runs", tmp_path / "site").read_text()


def test_the_author_may_name_the_experiments(tmp_path):
    for name in "abcd":
        run(tmp_path, name, 0.5)
    write(tmp_path / "runcard.toml", '[experiments]\none = ["a", "b"]\ntwo = ["a", "c", "d"]')
    assert experiments(tmp_path) == {"one": ["a", "b"], "two": ["a", "c", "d"]}
    write(tmp_path / "runcard.toml", '[experiments]\none = ["a", "z"]')
    assert "no run or group matches 'z'" in runcard("check", tmp_path).err


def test_swept_folders_are_no_seeds(tmp_path):
    for name in ("width/8", "width/64"):
        run(tmp_path, name, 0.5)
    assert [run["group"] for run in check(tmp_path)["runs"]] == [None, None]


def test_a_lora_run_is_no_seed_of_a_full_one(tmp_path):
    run(tmp_path, "full", 0.8, settings={"seed": 1, "learning_rate": 1e-5})
    run(tmp_path, "adapter", 0.5, settings={"seed": 2, "learning_rate": 1e-5, "lora_rank": 8})
    assert main_ranking(tmp_path)["differs"] == ["lora_rank"]


def test_names_give_no_junk_settings_and_the_log_gives_the_rate(tmp_path):
    for name, rate in {"qwen2.5-a1-e3": 1e-6, "qwen3-a2-e4": 1e-5}.items():
        run(tmp_path, name, 0.5, learning_rate=np.minimum(np.arange(1, 101) / 10, 1) * rate)
    assert main_ranking(tmp_path)["differs"] == ["learning_rate"]


def test_settings_that_move_together_count_once_and_none_is_dropped(tmp_path):
    for at, batch in enumerate([8, 16, 32]):
        settings = {"batch_size": batch} | {
            f"knob_{letter}": batch * n for n, letter in enumerate("uvwxyz", 2)
        }
        run(tmp_path / "runs", f"try{'abc'[at]}", 0.4 + 0.2 * at, settings=settings)
    text = page_text(api.build(tmp_path / "runs", tmp_path / "site"))
    assert "batch_size 32 has the highest" in text and "(8, 16, 32), together with knob_u, knob_v" in text
    assert "| n | batch_size\n" in text and "| tryc | 32 | 64 | 96 | 128 | 160 | 192 | 224" in text


def test_two_runs_get_an_account_of_what_changed_and_where_they_part(tmp_path):
    for name, (high, lift) in {"before": (None, 0), "changed": (0.28, 0.3)}.items():
        reward = curve(name, 0.5) + lift * (np.arange(1, 101) >= 60)
        write(
            write_run(tmp_path / "runs" / name, rows_of(reward=reward)) / "args.json",
            json.dumps({"epsilon_high": high}),
        )
    text = page_text(api.build(tmp_path / "runs", tmp_path / "site"))
    for words in ("before → changed", "epsilon_high unset → 0.28.", "Not recorded.", "from about step 60."):
        assert words in text


def test_single_runs_that_differ_only_by_noise_are_seldom_told_apart(tmp_path):
    for pair in range(40):
        for side in "ab":
            write_run(
                tmp_path / f"pair{pair}/{side}", rows_of(reward=curve(f"{pair}{side}", 0.6, noise=0.08))
            )
    claims = [each["conclusion"] for each in check(tmp_path)["experiments"]]
    assert len(claims) == 40 and sum("beyond the curves' noise" in text for text in claims) <= 2


def test_a_leader_that_logged_nothing_at_the_equal_budget_is_no_rival_there(tmp_path):
    for name, level in (("a", 0.5), ("b", 0.7)):
        write_run(tmp_path / name, rows_of(reward=curve(name, level)))
    write_run(tmp_path / "late", [{"step": 5000 + at, "reward": 0.9 + at % 3 / 100} for at in range(30)])
    write(tmp_path / "runcard.toml", '[runs."*"]\ntask = "sums"\n')
    (experiment,) = check(tmp_path)["experiments"]
    assert "b is first" in experiment["conclusion"] and "–" not in experiment["conclusion"]
