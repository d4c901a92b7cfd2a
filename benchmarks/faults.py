"""One clear fault per rule. Each plants it in a draft, and returns the position at which it begins."""

import numpy as np
from synthetic import grpo, preference, supervised


def changed(make, key, change):
    """A fault that alters one column from the onset on."""

    def plant(draft):
        columns = make(draft)
        columns[key] = np.where(draft.after, change(draft, columns[key]), columns[key])
        return draft.at

    return plant


def spike(make, key, factor):
    def plant(draft):
        values = make(draft)[key]
        values[draft.at] = factor * np.median(values[draft.at - 5 : draft.at + 5])
        return draft.at

    return plant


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


def reward_hacking(draft):
    columns = grpo(draft, success=0.2 + 0.6 * draft.time, noise=0.02)
    columns["eval_accuracy"] = 0.6 - 0.4 * draft.drift() + draft.noise(0.02)
    return draft.at


def format_only(draft):
    columns = grpo(draft, learns=False)
    right, layout = 0.4 + draft.noise(0.02), 0.1 + 0.8 * draft.time + draft.noise(0.02)
    columns |= {"rewards/right/mean": right, "rewards/format/mean": layout, "reward": right + layout}
    return 0


def constant_reward(draft):
    grpo(draft)["rewards/style/mean"] = np.ones(draft.points)
    return 0


def reference_mismatch(draft):
    draft.every = 1
    grpo(draft)["kl"] = draft.around(0.6, 0.1)
    return 0


def collapse(draft):
    recovers = draft.random.random() < 0.5
    fallen = draft.after & (draft.time < draft.onset + (0.2 if recovers else 1))
    success = np.where(fallen, 0.1, 0.2 + 0.55 * np.clip(draft.time / 0.25, 0, 1))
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


def overfitting(draft):
    columns = supervised(draft)
    before = 1 - np.clip(draft.time / draft.onset, 0, 1)
    columns["eval_loss"] = draft.around(1 + before + 1.2 * (draft.time - draft.onset).clip(0), 0.008)
    return draft.at


def preference_stuck(draft):
    columns = preference(draft)
    columns |= {key: draft.noise(0.002) for key in ("rewards/margins", "rewards/chosen")}
    columns |= {"loss": 0.693 + draft.noise(0.001), "rewards/accuracies": 0.5 + draft.noise(0.04)}
    return 0


def incomplete(draft):
    grpo(draft)
    draft.planned *= 2
    return draft.points - 1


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
    "length-drift": changed(
        grpo, "completions/mean_length", lambda draft, length: length * (1 + 2.5 * draft.drift())
    ),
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
    "incomplete": incomplete,
}
