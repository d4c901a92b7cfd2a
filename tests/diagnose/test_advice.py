"""Advice fits the run: its evidence, its trainer, its settings and its other findings."""

import html
import json
import re

import numpy as np
import pytest
from diagnose.test_rules import (
    COLLAPSE,
    DIP,
    GRADIENT,
    KL,
    LENGTH,
    STEPPED,
    but,
    grpo,
    level,
    line,
    path,
    stalled,
)
from support import EXAMPLES, only_run, rows_of, write, write_run

import runcard

JUMP = but(KL, 61, 64, 5)


def page_text(folder, tmp_path):
    page = runcard.build(folder, tmp_path / "report.html").read_text()
    return re.sub(r"(?s)<(script|style).*?</\1>", "", page)


def advice(folder, tmp_path):
    blocks = re.findall(r'(?s)<div class="advice">(.*?)</div>', page_text(folder, tmp_path))
    assert blocks
    return html.unescape(re.sub(r"<[^>]+>", "", " ".join(blocks)))


def trl_run(folder, columns, **settings):
    write_run(folder, rows_of(**{LENGTH: line(200, 200, 3)} | columns))
    if settings:
        write(folder / "args.json", json.dumps(settings))
    return folder


@pytest.mark.parametrize(
    ("columns", "said", "unsaid"),
    [
        ({"kl": JUMP}, "updates were probably too large", "harder prompts"),
        ({"kl": KL}, "No sharp change came with it in KL and length", "too large"),
        ({LENGTH: path((60, 200), (62, 1))}, "The policy itself changed", "too large"),
        ({"objective__kl": line(0, 120)}, "already far from its reference", "harder prompts"),
    ],
)
def test_the_evidence_chooses_the_explanation(tmp_path, columns, said, unsaid):
    text = advice(trl_run(tmp_path / "run", grpo(reward=COLLAPSE, **columns)), tmp_path)
    assert said in text and unsaid not in text


def test_only_a_run_that_stayed_down_is_sent_back_and_to_the_recommended_checkpoint(tmp_path):
    for name, reward in {"down": COLLAPSE, "back": DIP}.items():
        write_run(tmp_path / name, rows_of(**grpo(reward=reward)), save_steps=25)
    assert "Go back to checkpoint-50." in advice(tmp_path / "down", tmp_path)
    assert "Go back" not in advice(tmp_path / "back", tmp_path)


def test_options_are_the_trainers_own_with_their_present_values(tmp_path):
    folder = trl_run(
        tmp_path / "run", grpo(reward=COLLAPSE, kl=JUMP), learning_rate=3e-5, beta=0.04, num_iterations=1
    )
    text = advice(folder, tmp_path)
    assert "Lower learning_rate (now 3e-5), or raise beta (now 0.04)." in text
    assert "num_iterations" not in text, "it cannot go under 1"


def test_a_verl_run_gets_verls_options(tmp_path):
    rows = rows_of(critic__score__mean=COLLAPSE, actor__kl_loss=JUMP, actor__lr=level(2e-6))
    write(tmp_path / "run/log.jsonl", "\n".join(map(json.dumps, rows)))
    text = advice(tmp_path / "run", tmp_path)
    assert "actor_rollout_ref.actor.optim.lr (it peaked at 2e-6)" in text
    assert "kl_loss_coef" in text and "learning_rate" not in text


def test_an_unknown_trainer_gets_plain_words(tmp_path):
    write_run(tmp_path / "run", rows_of(reward=COLLAPSE, kl=JUMP))
    assert "Lower the learning rate" in advice(tmp_path / "run", tmp_path)


def test_no_two_remedies_contradict_each_other(tmp_path):
    flat, cooling = stalled(), stalled(entropy=path((10, 1), (20, 0.05)))
    assert re.search("[Rr]aise learning_rate", advice(trl_run(tmp_path / "flat", flat), tmp_path))
    text = advice(trl_run(tmp_path / "both", cooling), tmp_path)
    assert "Entropy collapsed" in page_text(tmp_path / "both", tmp_path)
    assert text.count("learning_rate") == 1


def test_a_loss_that_steps_up_where_a_log_was_resumed(tmp_path):
    rows = rows_of(loss=STEPPED, grad_norm=GRADIENT)
    first_launch = rows[:50] + [row | {"loss": 1.0} for row in rows[50:54]]
    write(tmp_path / "log.jsonl", "\n".join(map(json.dumps, first_launch + rows[50:])))
    assert "at step 51, where the run was resumed." in only_run(tmp_path)["paragraph"]


def test_reward_hacking_leads_the_paragraph_and_casts_doubt(tmp_path):
    judge = line(0.2, 0.9, 0.01)
    rows = rows_of(**grpo(reward=judge), rewards__judge=judge, rewards__right=path((40, 0.4), (60, 0)))
    run = only_run(write_run(tmp_path, rows))
    assert (run["verdict"], run["doubted_by"]) == ("improved", ["reward-hacking"])
    assert run["paragraph"].startswith("The trained reward rose")


@pytest.mark.parametrize(("task_ends_at", "doubted_by"), [(0.2, ["format-only"]), (0.4, [])])
def test_a_gain_in_format_is_doubted_unless_the_task_rose_too(tmp_path, task_ends_at, doubted_by):
    layout, right = line(0, 2, 0.01), line(0.2, task_ends_at) + 0.01 * np.sin(np.arange(100))
    rows = rows_of(**grpo(reward=layout + right), rewards__format=layout, rewards__right=right)
    run = only_run(write_run(tmp_path, rows))
    assert ("format-only" in [f["id"] for f in run["findings"]], run["doubted_by"]) == (True, doubted_by)


def test_a_huge_margin_with_no_loss_is_trivial_pairs(tmp_path):
    rows = rows_of(loss=level(0), rewards__margins=line(20, 30), rewards__accuracies=level(1))
    assert {f["id"] for f in only_run(write_run(tmp_path, rows))["findings"]} == {"saturation"}


def test_a_function_has_one_early_value_on_its_page(tmp_path):
    text = re.sub(r"<[^>]+>|\s+", " ", page_text(EXAMPLES / "reasoning", tmp_path))
    early = only_run(EXAMPLES / "reasoning")["metrics"]["rewards/cosine_scaled_reward"]["early"]
    shown = re.findall(r"(?:[ ]rewards/| )cosine_scaled_reward +(?:1 +)?(0\.\d+)", text)
    assert len(shown) >= 2 and set(shown) == {f"{early:.3f}"}


@pytest.mark.parametrize(("key", "marked"), [("kl", False), ("actor__token_kl__mean", True)])
def test_a_finding_that_rests_on_a_guessed_role_says_so(tmp_path, key, marked):
    (finding,) = only_run(write_run(tmp_path, rows_of(**grpo(**{key: level(-0.3)}))))["findings"]
    assert finding["message"].endswith("is a guess from its name.") == marked


def test_an_overfitted_run_is_sent_back_to_its_best_step_and_not_before_it(tmp_path):
    rows = rows_of(100, loss=[2, 1.5, 1.1, 0.8, 0.6, 0.4], eval_loss=[1.3, 1, 1.1, 1.3, 1.5, 1.7])
    write_run(tmp_path / "run", rows)
    assert "the checkpoint nearest to step 200" in advice(tmp_path / "run", tmp_path)


def test_an_evaluation_starts_from_the_untrained_score(tmp_path):
    scores = [0.03, 0.09, *(0.7 - 0.6 * 0.85**at + 0.02 * (-1) ** at for at in range(1, 49))]
    write_run(tmp_path / "run", [{"step": 4 * at, "eval_reward": value} for at, value in enumerate(scores)])
    assert "rose from 0.0300 to" in page_text(tmp_path / "run", tmp_path)


def test_a_shrinking_that_a_collapse_cites_is_part_of_it(tmp_path):
    columns = grpo(reward=path((1, 0), (15, 0.9), (50, 0.9), (60, 0.45), noise=0.01))
    columns[LENGTH] = path((1, 450), (12, 180), (50, 160), (60, 16))
    findings = only_run(trl_run(tmp_path / "run", columns))["findings"]
    assert {finding["id"]: finding["cause"] for finding in findings}["length-drift"] == "collapse"
