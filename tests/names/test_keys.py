"""Keys in people's own spellings, and the `[metrics]` table that corrects what is made of them."""

import html
import json
import re
import tomllib

import numpy as np
import pytest
from support import HOSTILE, ROOT, check, only_run, runcard, write

from runcard.names.metrics import role_of
from runcard.names.metrics.assigned import ROLE_NAMES

POINTS = 60
RAMP = np.linspace(0, 1, POINTS)


def noisy(values, seed=0, scale=0.01):
    return values + scale * np.random.default_rng(seed).normal(size=POINTS)


RISING, FALLING, LEVEL = noisy(0.2 + 0.6 * RAMP), noisy(2 - RAMP, 1), noisy(0.5 + 0 * RAMP, 2)


def log(folder, columns, name="run"):
    """A column with fewer values is logged less often."""
    rows = [{"step": step + 1} for step in range(POINTS)]
    for key, values in columns.items():
        every = POINTS // len(values)
        for row, value in zip(rows[every - 1 :: every], values):
            row[key] = float(value)
    write(folder / name / "metrics.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    return folder


def configured(folder, text):
    write(folder / "runcard.toml", text)
    return folder


def page(folder):
    outcome = runcard("build", folder, "-o", folder.parent / f"{folder.name}.html")
    assert outcome.status == 0, outcome.err
    return (folder.parent / f"{folder.name}.html").read_text()


def ids(run):
    return {finding["id"] for finding in run["findings"]}


SPELLINGS = {
    "reward": "reward_mean|avg_reward|meanReward|Reward Mean|critic_score_mean|env/reward_mean|rewards/mean"
    "|charts/episodic_return|train/total_reward|mine/avg_reward",
    "reward_std": "std_reward|reward/std|rewards/std|reward_group_std",
    "max_reward": "maxReward|critic_score_max",
    "min_advantage": "critic_advantages_min|advantage/min",
    "tied": "frac_zero_std|zero_std_ratio|frac_zero_std_groups",
    "function": "rewards / x / mean|rewards_x_mean|format_reward|reward/style|mean_format_reward",
    "function_std": "rewards / x / std|rewards_x_std|rewards/x/group_std|format_reward_std",
    "loss": "train_loss_step|Training Loss|Loss/train|trainLoss|Loss/val|eval/eval_loss|gpt_loss",
    "kl": "kl_div|KL Divergence|train/mean_kl|actor_kl_loss",
    "update_kl": "losses/approx_kl|actor_ppo_kl",
    "sampler_kl": "rollout_corr_kl",
    "length": "completion_len|train/mean_response_length|completions_mean_length|avgResponseLen",
    "truncated": "completions_clipped_ratio|response_length_clip_ratio|truncation_rate",
    "learning_rate": "lr-AdamW|lr-SGD/pg1|learningRate|optim/lr",
    "chosen": "train/chosen_reward|rewards_chosen",
    None: "kl_coef|loss_scale|prompt_length/mean|timing_s/reward|reward_model_loss|reward_trained|best_reward"
    "|critic/lr|critic/rewards/max|max_grad_norm|rewards/x/max|reward_weight|random_reward|mean_num_tokens"
    "|format_reward_weight|reward/time|score|lr_decay|teacher/entropy|reward/avg_pass_at_8|prompt_length/clip_ratio",
}


@pytest.mark.parametrize("role", SPELLINGS)
def test_a_key_is_known_by_its_words(role):
    keys = SPELLINGS[role].split("|")
    assert {key: role_of(key) for key in keys} == dict.fromkeys(keys, role)


@pytest.mark.parametrize(
    ("keys", "kind", "headline"),
    [
        ("reward_mean loss lr", "grpo", "reward_mean"),
        ("total_reward reward loss", "grpo", "reward"),
        ("critic/score/mean actor/loss", "grpo", "critic/score/mean"),
        ("critic/score/mean critic/vf_loss", "ppo", "critic/score/mean"),
        ("self_distillation/reward_mean kl loss", "grpo", "self_distillation/reward_mean"),
        ("objective/scores rewards/chosen val/contain_eos_token loss", "ppo", "objective/scores"),
        ("score kl completion_len loss", "grpo", "score"),
        ("rewards/format rewards/total loss", "grpo", "rewards/total"),
        ("rollout/rewards rollout/raw_reward rollout/response_lengths", "grpo", "rollout/raw_reward"),
        ("mean_reward std_reward episode_count", "ppo", "mean_reward"),
        ("odd_name frac_zero_std loss lr", "grpo", None),
        ("actor/loss actor/kl_coef training/epoch", "ppo", None),
        ("lr-AdamW train_loss_epoch train_loss_step", "supervised", "train_loss_step"),
        ("train_loss_step val_loss_step val_loss_epoch", "supervised", "val_loss_epoch"),
        ("Loss/train Loss/val", "supervised", "Loss/val"),
        ("train/chosen_reward train/acc train/loss eval/acc_mean", "preference", "eval/acc_mean"),
        ("mean_reward max_reward margin accuracy loss", "supervised", "loss"),
        ("loss kl completions/mean_length", "grpo", None),
        ("loss kl completions/mean_length on_policy_loss", "supervised", "loss"),
        ("loss kl_loss score", "supervised", "loss"),
        ("loss eval/reward eval/format_reward", "supervised", "loss"),
        ("critic_lr current_epoch elapsed quality", "other", "quality"),
    ],
)  # fmt: skip
def test_keys_decide_the_kind_and_the_headline(tmp_path, keys, kind, headline):
    run = only_run(log(tmp_path, {key: noisy(RISING, seed) for seed, key in enumerate(keys.split())}))
    assert (run["kind"], run["headline"]) == (kind, headline)
    assert set(run["metrics"]) == set(keys.split())


def test_a_counter_is_no_headline(tmp_path):
    write(tmp_path / "log.csv", "step,lr,frames\n" + "".join(f"{n},0.1,{64 * n}\n" for n in range(1, 30)))
    assert only_run(tmp_path)["headline"] is None


def test_flattened_keys_reach_the_rules(tmp_path):
    columns = {"reward_mean": RISING, "rewards_format_mean": RISING, "rewards_format_std": LEVEL}
    run = only_run(log(tmp_path, columns | {"rewards_right_mean": 0 * RAMP, "rewards_right_std": 0 * RAMP}))
    assert "dead-reward" in ids(run)


def test_a_spread_gets_no_weight(tmp_path):
    run = only_run(
        log(tmp_path, {"reward": RISING, "rewards/acc/mean": RISING, "rewards/acc/group_std": LEVEL})
    )
    assert run["reward_weights"] == {"acc": 1}


@pytest.mark.parametrize(
    ("key", "ordinary", "wide"),
    [("training/rollout_probs_diff_mean", 0.008, 0.04), ("rollout_corr/kl", 0.002, 0.1)],
)
def test_the_sampler_gap_of_verl_is_checked(tmp_path, key, ordinary, wide):
    for level in (ordinary, wide):
        run = only_run(log(tmp_path, {"critic/score/mean": RISING, key: 2 * level * LEVEL}))
        assert ("sampler-mismatch" in ids(run)) == (level == wide)


STILL = [0.700, 0.702, 0.699, 0.703, 0.701, 0.702]
EVALUATION_LOSS = [1.5, 1.3, 1.2, 1.1, 1.05, 1.0]
CLIMBING = [0.5, 0.6, 0.65, 0.7, 0.72, 0.74]


@pytest.mark.parametrize(
    ("accuracy", "loss", "headline"),
    [
        (STILL, EVALUATION_LOSS, "eval_loss"),
        ([0.70, 0.74, 0.69, 0.73, 0.68, 0.72], EVALUATION_LOSS, "eval_loss"),
        (CLIMBING, EVALUATION_LOSS, "eval_accuracy"),
        ([0.5, 0.7, 0.71, 0.72, 0.7, 0.5], EVALUATION_LOSS, "eval_accuracy"),
        (STILL, [2e-7, 1e-7, 8e-8, 6e-8, 5e-8, 4e-8], "eval_accuracy"),
    ],
)
def test_the_evaluation_that_moved_leads(tmp_path, accuracy, loss, headline):
    run = only_run(log(tmp_path, {"loss": FALLING, "eval_accuracy": accuracy, "eval_loss": loss}))
    assert run["headline"] == headline


def test_a_run_whose_score_stood_still_is_ranked_by_it_with_the_others(tmp_path):
    log(tmp_path, {"loss": FALLING, "eval_accuracy": STILL, "eval_loss": EVALUATION_LOSS}, "a")
    log(tmp_path, {"loss": 2 * FALLING, "eval_accuracy": CLIMBING, "eval_loss": EVALUATION_LOSS}, "b")
    write(tmp_path / "report.md", "{{ table eval_accuracy }}\n")
    built = page(tmp_path)
    assert "pooled" not in built
    assert built.count("so the verdict goes by <code>eval_loss</code>") == 1
    assert [comparison["metric"] for comparison in check(tmp_path)["comparisons"]] == ["eval_accuracy"]


def test_a_key_is_given_a_role_in_the_runs_that_have_it(tmp_path):
    log(tmp_path, {"loss": LEVEL, "gain": RISING, "eval_gain": CLIMBING, "part": 0 * RAMP}, "a")
    log(tmp_path, {"loss": FALLING}, "b")
    a, b = check(configured(tmp_path, '[metrics]\ngain = "reward"\n"par*" = "function"'))["runs"]
    assert (a["headline"], a["verdict"], b["kind"]) == ("gain", "improved", "supervised")
    assert list(a["reward_weights"]) == ["part"]


def test_a_key_is_given_a_direction_and_an_evaluation_set(tmp_path):
    log(tmp_path, {"loss": LEVEL, "regret": FALLING})
    run = only_run(configured(tmp_path, '[metrics]\nregret = { direction = "lower", evaluation = true }'))
    assert run["headline"] == "loss"
    run = only_run(configured(tmp_path, '[metrics]\nregret = { role = "loss", evaluation = true }'))
    assert (run["headline"], run["verdict"]) == ("regret", "improved")
    run = only_run(configured(tmp_path, '[metrics]\nloss = "none"\nregret = "higher"'))
    assert (run["headline"], run["verdict"]) == ("regret", "worsened")


def test_a_guess_is_shown_and_can_be_undone(tmp_path):
    log(tmp_path, {"loss": FALLING, "mean_reward": LEVEL})
    assert '"mean_reward" = "reward"' in html.unescape(page(tmp_path))
    configured(tmp_path, '[metrics]\nmean_reward = "none"')
    assert only_run(tmp_path)["headline"] == "loss"
    assert "Guessed" not in page(tmp_path)


def test_a_key_that_was_given_a_role_is_not_mistaken_for_the_one_that_had_it(tmp_path):
    log(tmp_path, {"reward": LEVEL + 5, "gain": RISING})
    write(tmp_path / "report.md", "Late: {{ value run gain late }}.\n")
    assert re.search(r"Late: (<[^>]+>)?0\.7", page(configured(tmp_path, '[metrics]\ngain = "reward"')))


@pytest.mark.parametrize("key", ["my_kl", 'kl "a\\b"  `c`', f"kl {HOSTILE}", "kl.é"])
def test_not_checked_gives_a_line_that_maps_the_likely_key(tmp_path, key):
    log(tmp_path, {"reward": RISING, key: LEVEL / 100, "kl_coef": LEVEL})
    built = page(tmp_path)
    assert HOSTILE not in built
    line = html.unescape(re.search(r"add <code>(.*?)</code> under", built)[1])
    assert tomllib.loads(line) == {key: "kl"}
    assert "kl-spike" in only_run(configured(tmp_path, f"[metrics]\n{line}"))["passed"]


def test_not_checked_names_no_setting_and_no_hidden_key(tmp_path):
    log(tmp_path, {"reward": RISING, "secret_kl": LEVEL, "kl_coef": LEVEL})
    run = only_run(configured(tmp_path, 'hide_metrics = ["secret*"]'))
    assert run["not_checked"]["kl-spike"] == "`kl` is not logged"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('gain = "rewards"', "Did you mean 'reward'?"),
        ('gian = "reward"', "Did you mean 'gain'?"),
        ('gain = { rol = "reward" }', "Did you mean 'role'?"),
        ('gain = { direction = "up" }', "'higher', 'lower' or 'none'"),
        ("gain = { evaluation = 1 }", "true or false"),
        ("gain = 1", "a role in quotes"),
        ('gain.mean = "reward"', '"gain.mean"'),
    ],
)
def test_a_mistake_is_named(tmp_path, line, message):
    outcome = runcard(
        "check", configured(log(tmp_path, {"loss": FALLING, "gain": RISING}), f"[metrics]\n{line}")
    )
    assert outcome.status == 2
    assert message in outcome.err


def test_the_docs_list_every_role():
    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs" / "metrics.md").read_text()))
    assert set(ROLE_NAMES) <= documented
