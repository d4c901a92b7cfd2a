"""What is new, how an unfinished run stands, and what to run next."""

import json
import os
import re
import shutil

import numpy as np
import pytest
from scipy import stats
from support import check, contents, learning, rows_of, runcard, write, write_run

from runcard.compare.outlook.counts import seeds_needed
from runcard.compare.outlook.ranges import value_beyond

FIRST_DAY, DAY = 1_750_000_000, 86_400


def add_run(folder, top, *, day=None, steps=100, seed=0, rises_for=15, **settings):
    """Its reward goes from 0.2 towards `top`, of a plan of 100 steps."""
    noise = np.random.default_rng([seed, round(1000 * top)]).normal(size=100)
    rows = rows_of(reward=top - (top - 0.2) * np.exp(-np.arange(100) / rises_for) + 0.01 * noise)[:steps]
    if day is None:
        write_run(folder, rows, max_steps=100)
    else:
        lines = [json.dumps(row | {"timestamp": FIRST_DAY + day * DAY + row["step"]}) for row in rows]
        write(folder / "metrics.jsonl", "\n".join(lines) + "\n")
    write(folder / "config.json", json.dumps({"learning_rate": 1e-5, "beta": 0.0} | settings))


def add_sweep(runs, tops, days=(None, None, None)):
    for name, rate, top, day in zip(("low", "mid", "high"), (1e-5, 3e-5, 1e-4), tops, days):
        add_run(runs / name, top, day=day, learning_rate=rate)


def advice(runs):
    return {step["kind"]: step["text"] for step in check(runs)["next"]}


def told(runs, *options):
    return " ".join(runcard("check", runs, *options).out.split())


def overview(runs, *options):
    outcome = runcard("build", runs, "-o", runs.parent / "site", *options)
    assert outcome.status == 0, outcome.err
    return (runs.parent / "site/index.html").read_text()


def test_a_best_value_at_the_edge_leads_beyond_it_unless_that_was_tried(tmp_path):
    add_sweep(tmp_path, (0.4, 0.6, 0.8))
    assert list(advice(tmp_path)) == ["extend-range"]
    assert "Next: Try `learning_rate` 3e-4, with the rest as in `high`." in told(tmp_path)
    add_run(tmp_path / "higher", 0.3, steps=10, learning_rate=3e-4)
    assert "extend-range" not in advice(tmp_path)


def test_single_seeds_that_end_close_together_lead_nowhere(tmp_path):
    add_sweep(tmp_path, (0.76, 0.77, 0.8))
    assert list(advice(tmp_path)) == ["add-seeds"]


def test_nothing_follows_from_a_clear_best_in_the_middle(tmp_path):
    add_sweep(tmp_path, (0.4, 0.8, 0.5))
    assert advice(tmp_path) == {}


@pytest.mark.parametrize(
    ("tried", "value"),
    [
        ((1e-4, 3e-5, 1e-5), 3e-6),
        ((4, 8, 16), 32),
        ((0.1, 0.2, 0.3), 0.4),
        ((1e-6, 1e-5, 1e-4), 3e-4),
        ((0.1, 0.01, 0), None),
        ((0.8, 0.9, 0.95), None),
        ((8, 4, 2), None),
    ],
)
def test_the_next_value_keeps_the_grid_and_its_bounds(tried, value):
    assert value_beyond(tried) == value


def test_seeds_are_asked_for_until_the_lead_is_clear(tmp_path):
    def add_seeds(tops):
        for seed, top in tops.items():
            add_run(tmp_path / f"plain_seed{seed}", top, seed=seed)
            add_run(tmp_path / f"ours_seed{seed}", top + 0.06, seed=seed, beta=0.1)

    add_seeds({1: 0.58, 2: 0.62})
    assert re.match(r"Run \w+ more seeds each of `ours` and `plain`", advice(tmp_path)["add-seeds"])
    add_seeds({3: 0.59, 4: 0.6, 5: 0.61})
    assert advice(tmp_path) == {}


@pytest.mark.parametrize("gap", [1.3, 1.6, 2, 3])
def test_the_count_of_seeds_has_the_power_that_scipy_gives(gap):
    def power(seeds):
        freedom = 2 * seeds - 2
        return stats.nct.sf(stats.t.ppf(0.975, freedom), freedom, gap * np.sqrt(seeds / 2))

    seeds = seeds_needed(gap, deviation=1, tests=1, has=2)
    assert power(seeds) > 0.79 and power(seeds - 1) < 0.81


def test_items_are_asked_for_where_a_gain_is_within_their_noise(tmp_path):
    for name, right in (("base", 100), ("ours", 114)):
        marks = np.random.default_rng(right).permutation(200) < right
        items = [json.dumps({"question": f"q{at}", "correct": bool(mark)}) for at, mark in enumerate(marks)]
        write(tmp_path / "eval" / name / "gsm8k.jsonl", "\n".join(items))
    add_run(tmp_path / "ours", 0.8)
    count = re.search(r"about ([\d,]+) items", advice(tmp_path)["more-items"])[1]
    assert 600 < int(count.replace(",", "")) < 1000


def test_only_a_curve_that_still_rises_is_worth_more_steps(tmp_path):
    add_run(tmp_path / "rising", 0.9, rises_for=150)
    add_run(tmp_path / "level", 0.9)
    assert "still rising" in advice(tmp_path / "rising")["train-longer"]
    assert advice(tmp_path / "level") == {}


def test_an_unfinished_run_is_set_beside_the_others_and_given_up_only_if_hopeless(tmp_path):
    add_sweep(tmp_path, (0.6, 0.8, 0.7))
    add_run(tmp_path / "late", 0.25, steps=50, beta=0.5)
    assert "At step 50 of 100 it is last of four" in told(tmp_path)
    assert "`late`" in advice(tmp_path)["stop"]
    add_run(tmp_path / "late", 6, steps=50, rises_for=900, beta=0.5)
    assert "it is last of four" in told(tmp_path) and "stop" not in advice(tmp_path)


def test_runs_that_may_not_be_ranked_get_no_advice(tmp_path):
    for name, rate, start in (("low", 1e-5, 0), ("mid", 3e-5, 3), ("high", 1e-4, 6)):
        noise = np.random.default_rng(start).normal(size=100)
        write_run(tmp_path / name, rows_of(reward=start + np.minimum(np.arange(100), 30) / 60 + 0.01 * noise))
        write(tmp_path / name / "config.json", json.dumps({"learning_rate": rate}))
    summary = check(tmp_path)
    assert not summary["rankings"][0]["ordered"] and summary["next"] == []


def test_the_newest_run_is_told_against_its_sibling_and_the_best(tmp_path):
    add_sweep(tmp_path, (0.4, 0.8, 0.6), days=(0, 1, 2))
    add_run(tmp_path / "a-kl", 0.7, day=3, learning_rate=3e-5, beta=0.1)
    text = told(tmp_path)
    assert "The newest run, `a-kl`, is `mid` with `beta` from 0 to 0.1." in text
    assert "(`mid`): no new best." in text
    add_run(tmp_path / "a-kl", 0.9, day=3, learning_rate=3e-5, beta=0.1)
    assert "for `mid`: a new best, on one seed." in told(tmp_path)


def test_the_times_of_files_count_for_nothing(tmp_path):
    runs = tmp_path / "runs"
    add_sweep(runs, (0.4, 0.8, 0.6))
    assert "newest" not in told(runs) and 'class="progress"' not in overview(runs)
    shutil.rmtree(runs)
    add_sweep(runs, (0.4, 0.8, 0.6), days=(2, 0, 1))
    overview(runs)
    before = contents(tmp_path / "site")
    os.utime(runs / "low/metrics.jsonl", (0, 0))
    overview(runs)
    assert contents(tmp_path / "site") == before


def test_progress_is_drawn_in_order_of_time_and_has_no_dates_if_anonymous(tmp_path):
    runs = tmp_path / "runs"
    add_sweep(runs, (0.4, 0.8, 0.6), days=(1, 2, 0))
    page = overview(runs)
    assert re.findall(r"<title>(\w+): [\d.]+, begun ([\d-]+)", page) == [
        ("high", "2025-06-15"),
        ("low", "2025-06-16"),
        ("mid", "2025-06-17"),
    ]
    page = overview(runs, "--anonymize")
    assert 'class="progress"' in page and "2025" not in page


@pytest.mark.parametrize("days", [(0, 1, 2, 3), (None,) * 4])
def test_a_run_keeps_its_colour_when_another_is_added(tmp_path, days):
    def colours():
        return dict(re.findall(r'"label":"(\w+)","colour":"(#\w+)"', overview(tmp_path / "runs")))

    for name, top, day in zip(("v2", "v3"), (0.4, 0.8), days):
        add_run(tmp_path / "runs" / name, top, day=day, beta=top)
    before = colours()
    add_run(tmp_path / "runs/v1", 0.6, day=days[3], beta=0.6)
    after = colours()
    assert len(before) == 2 and before.items() < after.items() and len(set(after.values())) == 3


def test_a_finding_has_the_advice_of_its_page(tmp_path):
    write_run(tmp_path / "runs/a", learning()[:20], max_steps=60)
    (finding,) = [
        found for found in check(tmp_path / "runs")["runs"][0]["findings"] if found["id"] == "incomplete"
    ]
    assert finding["advice"].split("`")[0][:30] in overview(tmp_path / "runs") and finding["means"]


def first_screen(runs):
    """What stands between the lead and the first figure of the page that the site opens on."""
    block = re.search(r'<dl class="outlook">(.*?)</dl>', overview(runs), re.DOTALL)
    return " ".join(re.sub(r"<[^>]+>", "", block[1].replace("</dt>", ": ")).split()) if block else ""


def add_record(folder, top, day, *, steps=100, ended="finished", checker="a", **settings):
    """As the callback writes it."""
    launch = {
        "format": 2,
        "launch": "1",
        "time": f"2025-06-{day:02}T10:00:00+00:00",
        "step": 0,
        "planned_steps": 100,
        "settings": {"learning_rate": 1e-5, "beta": 0.0} | settings,
        "code": {"rewards": {"correct": checker * 12}},
    }
    noise = np.random.default_rng(day).normal(size=100)
    rows = rows_of(reward=top - (top - 0.2) * np.exp(-np.arange(100) / 15) + 0.01 * noise)[:steps]
    lines = [launch, *({"launch": "1", "row": row} for row in rows)]
    lines += [{"launch": "1", "ended": ended}] if ended else []
    write(folder / "runcard-record.jsonl", "".join(json.dumps(line) + "\n" for line in lines))


@pytest.mark.parametrize(
    ("top", "steps", "ended", "to_do"),
    [
        (0.8, 100, "finished", "Next: It is the only run here. Change one setting"),
        (0.2, 100, "finished", "Next: No progress: raise"),
        (0.8, 50, "crashed", "Next: After the crash: look for the error"),
    ],
)
def test_the_first_run_is_told_what_to_do(tmp_path, top, steps, ended, to_do):
    runs = tmp_path / "runs"
    add_record(runs / "a", top, 1, steps=steps, ended=ended)
    assert first_screen(runs).startswith(to_do) and to_do in told(runs)
    assert f"### Next - {to_do.removeprefix('Next: ')}" in told(runs, "--markdown")


def test_a_first_gain_that_may_be_noise_is_worth_more_steps(tmp_path):
    noise = np.random.default_rng(0).normal(size=40)
    write_run(tmp_path / "a", rows_of(reward=0.5 + np.linspace(0, 0.1, 40) + 0.1 * noise))
    assert check(tmp_path)["runs"][0]["verdict"] == "inconclusive"
    assert "to tell its gain from noise" in advice(tmp_path)["train-longer"]


def test_an_earlier_crash_is_on_the_first_screen_once(tmp_path):
    runs = tmp_path / "runs"
    add_record(runs / "hot", 0.5, 1, steps=50, ended="crashed", beta=0.9)
    for day in range(2, 7):
        add_record(runs / f"run{day}", day / 8, day, beta=day / 10)
        if day in (2, 6):
            assert (check(runs)["lead"] + first_screen(runs)).count("hot crashed at step 50 of 100") == 1


def test_a_record_without_an_ending_is_not_said_to_be_running_now(tmp_path):
    for day, top in enumerate((0.6, 0.8, 0.7), 1):
        add_record(tmp_path / f"run{day}", top, day, beta=day / 10)
    add_record(tmp_path / "late", 0.25, 4, steps=50, ended=None, beta=0.5)
    assert "It was running when it last logged. At step 50 of 100 it is last of four" in told(tmp_path)
    assert "Stop `late`, if it is still running." in advice(tmp_path)["stop"]


def test_after_a_reward_is_edited_only_those_that_share_it_are_compared(tmp_path):
    add_record(tmp_path / "plain", 0.6, 1)
    add_record(tmp_path / "kl", 0.8, 2, beta=0.1)
    earlier = tmp_path / ".before/summary.json"
    write(earlier, json.dumps(check(tmp_path)))
    add_record(tmp_path / "loose-kl", 0.99, 3, checker="b", beta=0.1)
    assert "The runs are no longer ranked together." in told(tmp_path, "--since", earlier)
    assert "Next: Run `plain` with the reward of `loose-kl`" in told(tmp_path)
    add_record(tmp_path / "loose", 0.9, 4, checker="b")
    assert "Only two setups share its reward and can be compared." in told(tmp_path)
    assert "against the best among these, 0.9" in told(tmp_path)


def test_a_run_that_crashed_while_ahead_is_to_be_resumed(tmp_path):
    add_record(tmp_path / "plain", 0.5, 1)
    add_record(tmp_path / "hot", 0.9, 2, steps=50, ended="crashed", beta=0.5)
    assert "It crashed. At step 50 of 100 it is first of two" in told(tmp_path)
    add_record(tmp_path / "kl", 0.7, 3, beta=0.1)
    assert "a new best of the finished runs" in told(tmp_path) and "Next: Resume `hot`" in told(tmp_path)
    add_record(tmp_path / "hot", 0.6, 2, steps=50, ended="crashed", beta=0.5)
    assert "Resume" not in told(tmp_path)


def test_a_run_whose_reward_changed_within_it_is_nobodys_rival(tmp_path):
    add_record(tmp_path / "plain", 0.5, 1)
    add_record(tmp_path / "mixed", 0.6, 2, steps=50, ended="crashed", beta=0.5)
    record = tmp_path / "mixed/runcard-record.jsonl"
    launch = json.loads(record.read_text().splitlines()[0])
    lines = [launch | {"launch": "2", "resumes": "1", "step": 50, "code": {"rewards": {"correct": "b" * 12}}}]
    lines += [
        {"launch": "2", "row": {"step": step, "reward": 1.2 + step % 3 / 100}} for step in range(51, 101)
    ]
    lines.append({"launch": "2", "ended": "finished"})
    write(record, record.read_text() + "".join(json.dumps(line) + "\n" for line in lines))
    assert "so it is compared with no other run. Next: In `mixed`, reward or data" in told(tmp_path)
    add_record(tmp_path / "loose", 0.7, 3, checker="b")
    add_record(tmp_path / "loose-kl", 0.9, 4, checker="b", beta=0.1)
    assert "for `loose`: a new best among these" in told(tmp_path)
