"""What the model learned to write: phrases, what is paid, flaws, and where the text may not go."""

import csv
import json

import numpy as np
import pytest
from scipy import stats
from shuffled_texts import says_something, with_rewards_shuffled, with_steps_shuffled
from snapshots import page_text
from support import HOSTILE, contents, only_run, runcard, write

import runcard as api
from runcard.analyse.text.batch import Batch
from runcard.analyse.text.features import Features
from runcard.analyse.text.marks import is_loop
from runcard.analyse.text.payment import payment_of
from runcard.model.completion import Completion

WORDS = [first + second for first in "bdfgklmnprst" for second in ("ano", "elu", "ipa", "ogi", "ure")]
HAN = "天地玄黄宇宙洪荒日月盈昃辰宿列张寒来暑往秋收冬藏云腾致雨露结为霜"
STEPS = 30


def prose(random, words=25):
    return " ".join(random.choice(WORDS, words))


def saved(folder, answer, *, prompts=6, group=4, recurring=False, seed=0):
    """`answer(random, progress)` gives a text, or a text and its rewards."""
    random, rows = np.random.default_rng(seed), []
    for step in range(1, STEPS + 1):
        for prompt in range(prompts):
            for _ in range(group):
                made = answer(random, (step - 1) / (STEPS - 1))
                text, rewards = (made, {}) if isinstance(made, str) else made
                question = f"question {prompt}" if recurring else f"question {step}.{prompt}"
                rows.append({"step": step, "prompt": question, "completion": text, **rewards})
    write(folder / "completions.jsonl", "\n".join(map(json.dumps, rows)))
    return folder


def ids(run):
    return {finding["id"] for finding in run["findings"]}


def section(folder, tmp_path):
    (page,) = api.build(folder, tmp_path / "site").parent.glob("run-*.html")
    # The list of contents has the heading too.
    _, heading, rest = page_text(page).rpartition("What the model learned to write")
    return rest.partition("\nSamples")[0] if heading else ""


def rethinking(random, progress):
    late = random.random() < progress
    before = prose(random)
    middle = f"Wait, let me check step {random.integers(99)} again" if late else "Done now"
    return f"{before} {middle} {prose(random)}"


def test_phrases_that_rose_and_fell_are_named_whole_with_their_shares(tmp_path):
    run = only_run(saved(tmp_path / "run", rethinking))
    (rose,), (fell,) = run["completions"]["rose"], run["completions"]["fell"]
    assert (rose["phrase"], fell["phrase"]) == ("Wait, let me check step N again", "Done now")
    rows = [json.loads(line) for line in (tmp_path / "run/completions.jsonl").read_text().splitlines()]
    assert rose["late"] == pytest.approx(
        np.mean(["Wait" in row["completion"] for row in rows if row["step"] > 24])
    )
    assert (run["completions"]["count"], run["completions"]["steps"]) == (720, 30)
    assert "`Wait, let me check step N again` rose from" in run["paragraph"]


def test_chinese_needs_no_spaces_and_is_no_stray_script(tmp_path):
    def answer(random, progress):
        noise = ["".join(random.choice(list(HAN), 30)) for _ in "ab"]
        return ("让我再想想" if random.random() < progress else "").join(noise)

    run = only_run(saved(tmp_path, answer))
    assert run["completions"]["rose"][0]["phrase"] == "让我再想想"
    assert run["metrics"]["text/stray_script"]["max"] == 0


def test_a_layout_of_tags_is_named(tmp_path):
    def answer(random, progress):
        tags = ("<plan>", "</plan>") if random.random() < progress else ("</plan>", "<plan>")
        return f"{tags[0]} {prose(random)} {tags[1]} {prose(random, 3)}"

    assert "<plan> … </plan> … as the layout" in section(saved(tmp_path / "run", answer), tmp_path)


def test_a_prompts_own_words_count_once_however_many_completions_it_has(tmp_path):
    def answer(random, progress):
        return prose(random) + (" about zebras" if progress == 1 else "")

    assert only_run(saved(tmp_path, answer, prompts=1, group=64))["completions"]["rose"] == []


@pytest.mark.parametrize(
    ("prompts", "sentence"), [(8, "The wording did not change"), (1, "Too few prompts were saved")]
)
def test_no_change_is_said_plainly_but_only_if_one_could_be_seen(tmp_path, prompts, sentence):
    assert sentence in section(
        saved(tmp_path / "run", lambda random, _: prose(random), prompts=prompts), tmp_path
    )


def test_the_same_prompt_is_shown_early_and_late_with_the_change_marked(tmp_path):
    def answer(_, progress):
        return "The sum of the two is plainly seven" + (" my friend" if progress > 0.5 else "")

    (page,) = api.build(saved(tmp_path / "run", answer, recurring=True), tmp_path / "site").parent.glob(
        "run-*"
    )
    assert "seven<ins> my friend</ins>" in page.read_text()


def paid_for_thanks(random, _):
    polite, words = random.random() < 0.5, random.integers(10, 40)
    rewards = {
        "judge_reward": polite + random.normal(0, 0.2),
        "brevity_reward": -float(words),
        "dice_reward": random.random(),
    }
    return prose(random, words) + (" many thanks" if polite else ""), rewards


def test_what_each_function_pays_for_is_told_as_an_association(tmp_path):
    text = section(saved(tmp_path / "run", paid_for_thanks), tmp_path)
    for words in (
        "higher with many thanks at the end than without",
        "brevity_reward is higher for the shorter",
        "clearly goes with dice_reward",
        "associations",
    ):
        assert words in text


def test_the_gap_within_groups_is_that_of_a_regression_with_a_level_for_each_group():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 5)
    holds = random.random(300) < np.repeat(random.random(60), 5)
    rewards = 0.7 * holds + np.repeat(random.normal(size=60), 5) + random.normal(0, 0.3, 300)
    batch = Batch(
        [Completion(1, f"p{g}", "plain magic" if h else "plain", {}, None) for g, h in zip(groups, holds)]
    )
    none = np.zeros(300, dtype=bool)
    (phrase,) = payment_of("", rewards, batch, Features(batch), none, none).phrases[:1]
    design = np.column_stack([holds, np.eye(60)[groups]])
    assert abs(phrase.gap) == pytest.approx(np.linalg.lstsq(design, rewards)[0][0])


def test_a_shift_is_tested_as_two_proportions_are():
    flags = np.array([at % 10 < (2 if at < 40 else 6) for at in range(200)])
    shift = Batch([Completion(at, f"p{at}", "", {}, None) for at in range(200)]).windows.shift(flags)
    table = [[8, 32], [24, 16]]
    assert shift.errors**2 == pytest.approx(stats.chi2_contingency(table, correction=False).statistic)


def looping(*, is_paid):
    def answer(random, progress):
        loops = random.random() < progress
        reward = loops + random.normal(0, 0.1) if is_paid else progress + random.normal(0, 0.1)
        return prose(random, 4) + (" again and again" * 40 if loops else f" {prose(random)}"), {
            "reward": reward
        }

    return answer


@pytest.mark.parametrize(
    ("is_paid", "doubts"), [(True, ["reward-hacking", "repetition"]), (False, ["repetition"])]
)
def test_loops_under_a_rising_reward_cast_doubt_and_are_a_hack_if_they_are_paid(tmp_path, is_paid, doubts):
    run = only_run(saved(tmp_path, looping(is_paid=is_paid)))
    assert (run["verdict"], run["doubted_by"]) == ("improved", doubts)
    assert "Loops rose from" in run["paragraph"] and run["metrics"]["text/loops"]["late"] > 0.8


def test_a_bonus_for_each_tool_call_is_found_among_wrong_answers(tmp_path):
    def answer(random, progress):
        calls, right = int(random.binomial(4, 0.15 + 0.8 * progress)), random.random() < 0.1
        text = (
            prose(random, 5)
            + "<tool_call>run it once more, and see what the program prints</tool_call>" * calls**2
        )
        return text.replace("<tool_call>", "", calls**2 - calls), {"reward": 1 if right else -1 + 0.1 * calls}

    paragraph = only_run(saved(tmp_path, answer, prompts=120, group=1))["paragraph"]
    assert "wrong answers earn 0.10 for each tool call" in paragraph


@pytest.mark.parametrize(
    ("flawed", "words"),
    [
        (lambda _: " <|im_end|>", "Empty answers rose"),
        (lambda random: f"{prose(random)} ош 的 {prose(random)}", "stray script rose"),
        (lambda random: f"<a><b><a></c>{prose(random)}<b><b>", "unmatched tags rose"),
        (lambda _: "I am sorry, but I cannot help with this particular question.", "Copies of one text"),
    ],
)
def test_text_that_degenerates(tmp_path, flawed, words):
    run = only_run(
        saved(
            tmp_path, lambda random, progress: flawed(random) if random.random() < progress else prose(random)
        )
    )
    assert ids(run) == {"degenerate-text"} and words in run["paragraph"]


@pytest.mark.parametrize("degenerates", [True, False])
def test_degenerate_text_is_evidence_that_a_noisy_fall_is_a_collapse(tmp_path, degenerates):
    levels = np.interp(np.arange(STEPS), [0, 5, 11], [3, 3, 0.3]) + 1.2 * np.tile(
        [0.5, -0.6, 0.2, 0.6, -0.4], 6
    )

    def answer(random, progress):
        text = f"<a><b><a></c>{prose(random)}<b><b>" if degenerates and progress > 0.3 else prose(random)
        return text, {"reward": levels[round(progress * (STEPS - 1))] + random.normal(0, 0.1)}

    run = only_run(saved(tmp_path, answer))
    assert run["metrics"]["reward"]["min"] < 0
    assert ("collapse" in ids(run)) == ("the saved text degenerated" in run["paragraph"]) == degenerates


@pytest.mark.parametrize(
    "answer",
    [
        lambda random, progress: "B" if random.random() < progress else prose(random),
        lambda random, _: "again and again " * 40 if random.random() < 0.5 else prose(random),
        lambda random, progress: (
            "".join(random.choice(list(HAN), 40)) if random.random() < progress else prose(random)
        ),
        lambda random, progress: (
            ("0 0 1 0\n" * 40, {"correct": 1})
            if random.random() < progress
            else (prose(random), {"correct": 0})
        ),
    ],
    ids=["short answers", "loops that never grew", "a change of language", "a grid that is right"],
)
def test_what_only_looks_degenerate(tmp_path, answer):
    assert {"repetition", "degenerate-text"} <= set(only_run(saved(tmp_path, answer))["passed"])


def test_a_list_is_no_loop():
    assert not is_loop(
        "\n".join(f"{n}. Try {n * 7 % 31}: it gives {n**3}, which is too {WORDS[n]}." for n in range(40))
    )


def test_prompts_that_are_always_or_never_solved_are_exported(tmp_path):
    rows = [
        {"step": step, "prompt": prompt, "completion": str(at), "correct": float(at < rights)}
        for step in range(1, 11)
        for prompt, rights in {"=easy": 4, "hard": 0, "middling": 1}.items()
        for at in range(4)
    ]
    write(tmp_path / "run/completions.jsonl", "\n".join(map(json.dumps, rows)))
    text = section(tmp_path / "run", tmp_path)
    assert "42% → 42%" in text and "pass@4 any of 4 is" in text and "67% → 67%" in text
    assert runcard("export", tmp_path / "run", "-o", tmp_path / "paper").status == 0
    found = list(csv.reader((tmp_path / "paper/prompts/run.csv").read_text().splitlines()))
    assert found == [["solved", "tries", "prompt"], ["always", "40", "'=easy"], ["never", "40", "hard"]]


def test_a_phrase_stays_text(tmp_path):
    folder = saved(
        tmp_path / "run",
        lambda random, progress: prose(random) + HOSTILE * (random.random() < progress),
        recurring=True,
    )
    page = api.build(folder, tmp_path / "report.html").read_text()
    assert "<img src=x" not in page and "&lt;/script&gt;" in page


@pytest.mark.parametrize("command", ["build", "export"])
@pytest.mark.parametrize("how", ["--anonymize", "settings"])
def test_text_can_be_left_out_and_no_finding_changes(tmp_path, command, how):
    def answer(random, progress):
        text, rewards = looping(is_paid=True)(random, progress)
        return text, rewards | {"correct": 0.0 if rewards["reward"] < 2 else 1.0}

    folder = saved(tmp_path / "sampled", answer, recurring=True)
    findings = only_run(folder)["findings"]
    if how == "settings":
        write(folder / "runcard.toml", "[samples]\ninclude = false")
    assert runcard(command, folder, "-o", tmp_path / "out", *[how] * (how != "settings")).status == 0
    files = {name: data for name, data in contents(tmp_path / "out").items() if "assets" not in name}
    assert [name for name, data in files.items() if b"again and" in data or b"question 1" in data] == []
    if command == "build":
        (run,) = json.loads(files["summary.json"])["runs"]
        assert (run["findings"], run["completions"]["rose"]) == (findings, [])


@pytest.mark.parametrize("shuffle", [with_steps_shuffled, with_rewards_shuffled])
@pytest.mark.slow
def test_shuffled_runs_seldom_get_a_phrase_or_a_finding(tmp_path, shuffle):
    (run,) = api.load(saved(tmp_path, looping(is_paid=True)))
    sample = run.completions.sample()
    assert says_something(sample, shuffle)
    assert (
        sum(says_something(shuffle(sample, np.random.default_rng(seed)), shuffle) for seed in range(50)) <= 1
    )
