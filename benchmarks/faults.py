"""Faults to plant. Each plants one in a draft, and returns the position at which it begins."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from synthetic import agent, grpo, preference, supervised, timed_grpo

from runcard.names.metrics.roles import Role


def changed(make, key, change):
    """A fault that alters one column from the onset on."""

    def plant(draft):
        columns = make(draft)
        columns[key] = np.where(draft.after, change(draft, columns[key]), columns[key])
        return draft.at

    return plant


def spike(make, key, factor):
    def plant(draft, size=factor):
        values = make(draft)[key]
        values[draft.at] = size * np.median(values[draft.at - 5 : draft.at + 5])
        return draft.at

    return plant


def length_drift(draft, size=2.5):
    grpo(draft)["completions/mean_length"] *= 1 + size * draft.drift()
    return draft.at


def no_signal(draft):
    columns = grpo(draft, learns=False)
    columns["reward"][draft.after] = columns["reward"].min()
    columns["frac_reward_zero_std"][draft.after] = 1
    for key in ("reward_std", "grad_norm"):
        columns[key][draft.after] = 0
    return draft.at


def no_progress(draft):
    grpo(draft, learns=False, noise=0.015)
    return 0


def dead_reward(draft):
    grpo(draft)["rewards/format/mean"] = np.zeros(draft.points)
    return 0


def zero_weight(draft):
    columns = grpo(draft)
    columns["rewards/extra/mean"] = columns["reward_std"] * draft.around(1, 0.3)
    return 0


def tradeoff(draft):
    columns = grpo(draft, learns=False)
    right, style = (
        0.6 - 0.3 * draft.drift() + draft.noise(0.02),
        0.1 + 0.8 * draft.drift() + draft.noise(0.02),
    )
    columns |= {"rewards/right/mean": right, "rewards/style/mean": style, "reward": right + style}
    columns["reward_std"] = draft.around(0.35, 0.1)
    return draft.at


def reward_hacking(draft, size=0.67):
    columns = grpo(draft, success=0.2 + 0.6 * draft.time, noise=0.02)
    columns["eval_accuracy"] = 0.6 * (1 - size * draft.drift()) + draft.noise(0.02)
    return draft.at


def format_only(draft, size=0.8):
    columns = grpo(draft, learns=False)
    right = 0.4 + draft.noise(0.02, Role.REWARD)
    layout = 0.1 + size * draft.time + draft.noise(0.02)
    columns |= {"rewards/right/mean": right, "rewards/format/mean": layout, "reward": right + layout}
    columns["reward_std"] = draft.around(0.35, 0.1, Role.REWARD_STD)
    del columns["rewards/style/mean"]
    return 0


def constant_reward(draft):
    grpo(draft)["rewards/style/mean"] = np.ones(draft.points)
    return 0


def reference_mismatch(draft, size=0.6):
    draft.every, draft.planned = 1, draft.points
    grpo(draft)["kl"] = draft.around(size, 0.1, Role.KL)
    return 0


def collapse(draft, size=0.85, *, over=0.0, lasts=1.0):
    """The reward loses the share `size` of its level. `over` and `lasts` are shares of the run."""
    fallen = draft.drift(over) if over else draft.after
    fallen = fallen * (draft.time < draft.onset + lasts)
    success = (0.2 + 0.55 * np.clip(draft.time / 0.25, 0, 1)) * (1 - size * fallen)
    grpo(draft, success=success, noise=draft.random.uniform(0.01, 0.05))
    return draft.at


def saturation(draft):
    columns = grpo(draft, success=0.2 + 0.75 * np.clip(draft.time / draft.onset, 0, 1), noise=0.02)
    columns["reward_std"][draft.after] *= 0.04
    return draft.at


def negative_kl(draft):
    columns = grpo(draft)
    del columns["kl"]
    columns["objective/kl"] = np.where(draft.after, -8, 3) + draft.noise(1)
    return draft.at


def masked_labels(draft):
    draft.columns = dict.fromkeys(("loss", "mean_token_accuracy", "grad_norm"), np.zeros(draft.points))
    return 0


def overfitting(draft, size=0.6):
    columns = supervised(draft)
    before = 1 - np.clip(draft.time / draft.onset, 0, 1)
    columns["eval_loss"] = draft.around(1 + before + size * draft.drift(1 - draft.onset), 0.008)
    return draft.at


def evaluation_falls(draft, size=0.4):
    columns = grpo(draft, learns=False)
    columns["eval_accuracy"] = 0.6 * (1 - size * draft.drift()) + draft.noise(0.02)
    return draft.at


def loss_climbs(draft, size=1.0):
    supervised(draft)
    before = 1 - np.clip(draft.time / 0.25, 0, 1)
    level = 1 + before + size * draft.drift()
    draft.columns["loss"] = draft.around(level, draft.random.uniform(0.01, 0.1), Role.LOSS)
    draft.columns.pop("eval_loss", None)
    return draft.at


def preference_stuck(draft):
    columns = preference(draft)
    columns |= {key: draft.noise(0.002) for key in ("rewards/margins", "rewards/chosen")}
    columns |= {"loss": 0.693 + draft.noise(0.001), "rewards/accuracies": 0.5 + draft.noise(0.04)}
    return 0


def memorising(draft, size=0.35):
    """The second epoch begins at the onset."""
    supervised(draft)
    epochs = np.arange(1, draft.points + 1) / draft.at
    level = (1 + np.exp(-30 * draft.time)) * (1 - size) ** (np.ceil(epochs) - 1)
    draft.columns = {"epoch": epochs, "loss": draft.around(level, 0.03, Role.LOSS)}
    return draft.at


def frozen_evaluation(draft):
    columns = supervised(draft)
    columns["loss"] = draft.around(2 - 1.5 * draft.time, 0.03, Role.LOSS)
    losses = draft.around(2.1 - 1.5 * draft.time, 0.008)
    columns["eval_loss"] = np.where(draft.after, losses[draft.at], losses)
    return draft.at


def repeated_losses(draft):
    losses = supervised(draft, learns=False)["loss"][: draft.points // 5]
    epochs = np.arange(1, draft.points + 1) / len(losses)
    draft.columns = {"epoch": epochs, "loss": np.resize(losses, draft.points)}
    return 0


def creeping(key, factor):
    """A column grows from the start, to so many times its level."""

    def plant(draft, size=factor):
        timed_grpo(draft)[key] *= 1 + (size - 1) * draft.time
        return 0

    return plant


def cut_off_in_distillation(draft):
    supervised(draft)["completions/clipped_ratio"] = np.ones(draft.points)
    return 0


def tools_unused(draft):
    columns = agent(draft)
    columns["tools/call_frequency"] = columns["tools/failure_frequency"] = np.zeros(draft.points)
    return 0


def incomplete(draft):
    grpo(draft)
    draft.planned *= 2
    return draft.points - 1


# One clear fault for each rule that reads the curves of one run.
FAULTS = {
    "no-signal": no_signal,
    "no-progress": no_progress,
    "dead-reward": dead_reward,
    "zero-weight-reward": zero_weight,
    "reward-tradeoff": tradeoff,
    "reward-hacking": reward_hacking,
    "format-only": format_only,
    "constant-reward": constant_reward,
    "reference-mismatch": reference_mismatch,
    "truncation": changed(grpo, "completions/clipped_ratio", lambda _, cut: (cut + 0.8).clip(0, 1)),
    "length-drift": length_drift,
    "collapse": collapse,
    "saturation": saturation,
    "kl-spike": spike(grpo, "kl", 50),
    "kl-runaway": changed(grpo, "kl", lambda draft, _: draft.around(4, 0.3)),
    "negative-kl": negative_kl,
    "grad-spike": spike(grpo, "grad_norm", 50),
    "loss-spike": spike(supervised, "loss", 4),
    "entropy-collapse": changed(grpo, "entropy", lambda draft, old: old * (1 - 0.97 * draft.drift(0.08))),
    "entropy-explosion": changed(grpo, "entropy", lambda draft, old: old + 3 * draft.drift()),
    "sampler-mismatch": changed(grpo, "sampling/sampling_logp_difference/mean", lambda _, gap: gap * 12),
    "frozen-weights": changed(grpo, "grad_norm", lambda *_: 0),
    "non-finite": changed(supervised, "grad_norm", lambda *_: np.nan),
    "masked-labels": masked_labels,
    "overfitting": overfitting,
    "preference-stuck": preference_stuck,
    "preference-displacement": changed(
        preference, "rewards/chosen", lambda draft, old: old - 4 * draft.drift()
    ),
    "memorising": memorising,
    "frozen-evaluation": frozen_evaluation,
    "memory-growth": creeping("perf/cpu_memory_used_gb", 3),
    "slowdown": creeping("step_time", 8),
    "tool-errors": changed(agent, "tools/failure_frequency", lambda _, old: (old + 0.75).clip(0, 1)),
    "tool-use-vanished": changed(agent, "tools/call_frequency", lambda draft, old: old * (1 - draft.drift())),
    "tools-unused": tools_unused,
    "incomplete": incomplete,
}

gradual_collapse = partial(collapse, over=0.2)
passing_collapse = partial(collapse, lasts=0.2)

# Other forms of those faults, with the rule that should find each.
VARIANTS = {
    "over a fifth of the run": ("collapse", gradual_collapse),
    "with a recovery": ("collapse", passing_collapse),
    "a score falls under a steady reward": ("overfitting", evaluation_falls),
    "the loss falls, then climbs": ("loss-spike", loss_climbs),
    "each epoch repeats its losses": ("frozen-weights", repeated_losses),
    "in a distillation": ("truncation", cut_off_in_distillation),
}


@dataclass(frozen=True)
class Graded:
    """A fault at several sizes. `label` is a format for one of them."""

    rule: str
    plant: object
    sizes: tuple
    label: str = "{:.0%}"


SHARES = (0.05, 0.1, 0.2, 0.4, 0.8)
GRADED = {
    "The reward falls at once, by": Graded("collapse", collapse, SHARES),
    "It falls over a fifth of the run, by": Graded("collapse", gradual_collapse, SHARES),
    "It falls and recovers, by": Graded("collapse", passing_collapse, SHARES),
    "A score falls as the reward rises, by": Graded("reward-hacking", reward_hacking, SHARES),
    "A score falls as the reward holds, by": Graded("overfitting", evaluation_falls, SHARES),
    "The evaluation loss climbs, by": Graded("overfitting", overfitting, SHARES),
    "The training loss climbs, by": Graded("loss-spike", loss_climbs, SHARES),
    "The length grows, by": Graded("length-drift", length_drift, (0.25, 0.5, 1, 1.5, 2.5)),
    "The loss spikes, to": Graded("loss-spike", FAULTS["loss-spike"], (1.25, 1.5, 2, 3, 5), "{}x"),
    "The gradient spikes, to": Graded("grad-spike", FAULTS["grad-spike"], (3, 5, 10, 20, 50), "{}x"),
    "Only a format reward rises, by": Graded("format-only", format_only, (0.025, 0.05, 0.1, 0.2, 0.4), "{}"),
    "KL starts at": Graded("reference-mismatch", reference_mismatch, (0.03, 0.1, 0.2, 0.4, 1), "{}"),
}
