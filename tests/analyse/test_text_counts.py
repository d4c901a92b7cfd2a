"""What the page says of the completions is true of all of them, and the viewer agrees."""

import base64
import csv
import json
import re
import zlib

import numpy as np
import pandas as pd
import pytest
from analyse.test_writing import prose, saved, section
from support import only_run, runcard, write

import runcard as api


def save_rows(folder, rows):
    write(folder / "completions.jsonl", "\n".join(map(json.dumps, rows)))
    return folder


def exported(folder, tmp_path):
    assert runcard("export", folder, "-o", tmp_path / "paper").status == 0
    rows = csv.DictReader((tmp_path / "paper/prompts/run.csv").read_text().splitlines())
    return {row["prompt"]: (row["solved"], int(row["tries"])) for row in rows}


def settled_by_pandas(rows):
    counts = pd.DataFrame(rows).groupby("prompt")["correct"].agg(["size", "mean"])
    counts = counts[(counts["size"] >= 4) & counts["mean"].isin([0, 1])]
    return {prompt: ("always" if mean else "never", size) for prompt, size, mean in counts.itertuples()}


def viewer(folder, tmp_path):
    page = api.build(folder, tmp_path / "report.html").read_text()
    (pack,) = re.findall(r'id="pack:samples-run-[^"]+">([^<]+)', page)
    return json.loads(zlib.decompress(base64.b64decode(pack)))[0]


@pytest.fixture
def small_samples(monkeypatch):
    monkeypatch.setattr("runcard.read.completions.sampling.MOST_COMPLETIONS", 200)
    monkeypatch.setattr("runcard.read.completions.sampling.MOST_STEPS", 10)


def rarely_solved():
    random = np.random.default_rng(0)
    chances = [0, 0.01, 0.02, 0.5, 0.99, 1] * 3
    return [
        {"step": step, "prompt": f"q{at}", "completion": "text", "correct": int(random.random() < chance)}
        for step in range(1, 41)
        for at, chance in enumerate(chances)
        for _ in range(4)
    ]


def test_prompts_are_settled_by_all_that_was_saved(tmp_path, small_samples):
    rows = rarely_solved()
    assert exported(save_rows(tmp_path / "run", rows), tmp_path) == settled_by_pandas(rows)


def test_rates_are_of_all_that_was_saved_and_no_flaw_is_ruled_out_by_a_sample(tmp_path, small_samples):
    rows = rarely_solved()
    rows[80]["completion"] = ""
    text = section(save_rows(tmp_path / "run", rows), tmp_path)
    table = pd.DataFrame(rows)
    early_end, late_start = map(int, re.search(r"steps 1–(\d+) and late is steps (\d+)", text).groups())
    early, late = table[table.step <= early_end], table[table.step >= late_start]
    assert f"{early.correct.mean():.0%} → {late.correct.mean():.0%}" in text
    assert "The sample has no loops, empty answers" in text


def test_curves_without_a_log_are_of_all_that_was_saved(tmp_path, small_samples):
    rows = rarely_solved()
    (run,) = api.load(save_rows(tmp_path, rows))
    by_group = pd.DataFrame(rows).groupby(["step", "prompt"])["correct"]
    assert run.series["reward"].values == pytest.approx(by_group.mean().groupby("step").mean())
    assert run.series["reward_std"].values == pytest.approx(by_group.std().groupby("step").mean())


@pytest.mark.parametrize(("weight", "has_reward"), [(1, True), (0, False)])
def test_functions_are_not_summed_against_the_advantages(tmp_path, weight, has_reward):
    random, rows = np.random.default_rng(0), []
    for step in range(1, 21):
        scores = random.random((4, 2))
        paid = scores @ [weight, 1]
        for (correct, judge), advantage in zip(scores, paid - paid.mean()):
            row = {"step": step, "prompt": "q", "completion": "text"}
            rows.append(row | {"correct": correct, "judge": judge, "advantage": advantage})
    (run,) = api.load(save_rows(tmp_path, rows))
    assert ("reward" in run.series) == has_reward


@pytest.mark.parametrize("group", [1, 4])
def test_single_answers_count_as_tries(tmp_path, group):
    rows = [
        {"step": step, "prompt": prompt, "completion": "text", "correct": int(prompt == "easy")}
        for step in range(1, 9)
        for prompt in ("easy", "hard", "solved once")
        for _ in range(group)
    ]
    rows.append({"step": 9, "prompt": "solved once", "completion": "text", "correct": 1})
    assert exported(save_rows(tmp_path / "run", rows), tmp_path) == settled_by_pandas(rows)


@pytest.mark.parametrize(
    ("score", "reason"),
    [
        (lambda _: {}, "no scores were saved"),
        (lambda random: {"reward": random.random()}, "the scores do not fall into"),
        (lambda random: {"reward": int(random.integers(2))}, "No prompt had four tries"),
    ],
)
def test_the_page_says_why_no_prompt_is_listed(tmp_path, score, reason):
    folder = saved(tmp_path / "run", lambda random, _: (prose(random), score(random)), group=2)
    assert reason in section(folder, tmp_path)


def test_a_gap_in_reward_includes_the_tied_groups(tmp_path):
    rows = [
        {"step": step, "prompt": f"q{at}", "completion": text, "correct": int(at == 0 and text == "magic")}
        for step in range(1, 41)
        for at in range(4)
        for text in ("magic", "plain") * 2
    ]
    text = section(save_rows(tmp_path / "run", rows), tmp_path)
    assert re.search(r"correct is 0.25 \w+ with .* the 160 groups that have both \(1 over the 40 that", text)


@pytest.mark.parametrize(
    ("limit", "words"), [(4, "each <tool_call> up to four goes"), (99, "<tool_call> goes")]
)
def test_a_bonus_is_told_with_its_limit(tmp_path, limit, words):
    def answer(random, progress):
        calls, right = int(random.binomial(8, 0.1 + 0.8 * progress)), random.random() < 0.1
        text = " ".join(f"<tool_call> {prose(random, 3)}" for _ in range(calls))
        return f"So {text}", {"reward": 5 if right else 0.1 * min(calls, limit)}

    assert words in section(saved(tmp_path / "run", answer, prompts=20, group=1), tmp_path)


def test_only_the_part_of_a_phrase_that_changed_is_told(tmp_path):
    def answer(random, progress):
        colon = ":" if progress < 0.5 else ""
        return f"{prose(random)}{colon} <tool_call> run the interpreter {prose(random)}"

    text = section(saved(tmp_path / "run", answer), tmp_path)
    assert ": before <tool_call>, which itself went from 100% to 100%" in text and "interpreter 1" not in text


def test_a_phrase_that_moved_to_the_middle_of_long_texts_did_not_fall(tmp_path, monkeypatch):
    monkeypatch.setattr("runcard.analyse.text.features._MOST_CHARACTERS", 1000)

    def answer(random, progress):
        before = 3 if progress < 0.5 else 100
        return f"{prose(random, before)} consider zebras {prose(random, 200 - before)}"

    assert only_run(saved(tmp_path, answer))["completions"]["fell"] == []


def test_the_viewer_tells_right_and_empty_as_the_page_does(tmp_path):
    rows = [
        {"step": step, "prompt": prompt, "completion": text, "accuracy": score}
        for step in range(1, 11)
        for prompt, scores in {"hard": (0.1, 0.1), "middling": (1, 0.1)}.items()
        for text, score in zip(("text", "<|im_end|>"), scores)
    ]
    groups = viewer(save_rows(tmp_path / "run", rows), tmp_path)["groups"]
    assert {re.search(r"\d+ right", group["facts"])[0] for group in groups} == {"0 right", "1 right"}
    assert sum("empty" in card["marks"] for group in groups for card in group["cards"]) == 20
