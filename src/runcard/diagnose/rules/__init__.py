"""Every rule, by id."""

from importlib import import_module

from runcard.diagnose.rule import Rule

# Findings of equal severity are told in this order. Of two unrelated causes, the earlier gets a symptom.
_FILES = (
    "non_finite",
    "masked_labels",
    "reward_changed",
    "tool_errors",
    "calls_unanswered",
    "reward_hacking",
    "reference_mismatch",
    "truncation",
    "no_signal",
    "frozen_weights",
    "frozen_evaluation",
    "preference_stuck",
    "sampler_mismatch",
    "collapse",
    "tool_use_vanished",
    "tools_unused",
    "repetition",
    "degenerate_text",
    "loss_spike",
    "entropy_explosion",
    "negative_kl",
    "benchmark_gap",
    "format_only",
    "reward_tradeoff",
    "overfitting",
    "duplicate_run",
    "no_progress",
    "saturation",
    "kl_runaway",
    "entropy_collapse",
    "length_drift",
    "preference_displacement",
    "kl_spike",
    "grad_spike",
    "dead_reward",
    "constant_reward",
    "zero_weight_reward",
    "memorising",
    "memory_growth",
    "slowdown",
    "incomplete",
)
_RULES: list[Rule] = [import_module(f"{__name__}.{name}").RULE for name in _FILES]
RULES = {rule.id: rule for rule in _RULES}
# Its finding tells of a crash, so muting it also keeps the crash from the first screen.
ENDS_EARLY = import_module(f"{__name__}.incomplete").RULE.id
