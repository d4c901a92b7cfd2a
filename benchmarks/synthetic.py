"""Seeded runs with realistic noise: healthy, trendless, or with one planted fault."""

from dataclasses import replace

import numpy as np
from scipy.signal import lfilter

from runcard.names.metrics.roles import Role
from runcard.read.rows.columns import run_of, series_of

SLOW_CORRELATION = 0.97


class Draft:
    """A run's columns while they are being made. `time` goes from 0 to 1, and a fault begins at `onset`."""

    def __init__(self, seed, points):
        self.random = np.random.default_rng([seed, points])
        self.points, self.time = points, np.linspace(0, 1, points)
        self.correlation = self.random.uniform(0, 0.8)
        self.every = int(self.random.choice([1, 1, 5, 50]))
        self.at = int(points * self.random.uniform(0.35, 0.6))
        self.onset, self.after = self.time[self.at], np.arange(points) >= self.at
        self.columns, self.planned = {}, points * self.every

    def choose_log(self, *, reinforcement):
        """Simulated noise is alike for every kind of training."""

    def noise(self, size, role=None):
        """Autocorrelated, with Student's t shocks of four degrees of freedom."""
        shocks = self.random.standard_t(4, self.points + 50) / np.sqrt(2)
        return size * lfilter([np.sqrt(1 - self.correlation**2)], [1, -self.correlation], shocks)[50:]

    def around(self, level, scatter, role=None):
        return level * np.exp(self.noise(scatter, role))

    def progress(self):
        """From 0 to 1: straight, levelling off, or S-shaped."""
        rate, centre = self.random.uniform(3, 12), self.random.uniform(0.2, 0.5)
        shapes = (self.time, 1 - np.exp(-rate * self.time), np.tanh(rate * (self.time - centre)))
        shape = shapes[self.random.integers(3)]
        return (shape - shape[0]) / (shape[-1] - shape[0])

    def drift(self, over=0.15):
        """0 until the onset, then up to 1."""
        return np.clip((self.time - self.onset) / over, 0, 1)

    def run(self):
        steps = np.arange(1, self.points + 1) * self.every
        run = run_of({key: series_of(steps, values) for key, values in self.columns.items()})
        return replace(run, planned_steps=self.planned)


class SlowDraft(Draft):
    """With a second noise that wanders, `slow` times as large as the first."""

    def __init__(self, seed, points, slow=1.0):
        super().__init__(seed, points)
        self.slow = slow

    def noise(self, size, role=None):
        shocks = self.random.normal(size=self.points) * np.sqrt(1 - SLOW_CORRELATION**2)
        shocks[0] = self.random.normal()
        return super().noise(size) + size * self.slow * lfilter([1], [1, -SLOW_CORRELATION], shocks)


class RealDraft(Draft):
    """With the residuals of one real log. A metric that this log lacks keeps simulated noise."""

    def __init__(self, seed, points, projects):
        super().__init__(seed, points)
        self.projects, self.donor, self.residuals = projects, None, {}

    def choose_log(self, *, reinforcement):
        fitting = [donors for donors in self.projects if donors[0].reinforcement == reinforcement]
        donors = fitting[self.random.integers(len(fitting))]
        self.donor = donors[self.random.integers(len(donors))]
        self.residuals = self.donor.resample(self.random, self.points)

    def noise(self, size, role=None):
        return size * self.residuals[role] if role in self.residuals else super().noise(size)

    def around(self, level, scatter, role=None):
        return level * np.exp(self.residuals[role] if role in self.residuals else super().noise(scatter))


def grpo(draft, *, learns=True, tiny=False, success=None, noise=None):
    """With `tiny`, each row is one group of 4 or 8 completions that are right or wrong."""
    draft.choose_log(reinforcement=True)
    random, start = draft.random, draft.random.uniform(0.15, 0.35)
    if success is None:
        success = start + learns * random.uniform(0.3, 0.5) * draft.progress()
    if tiny:
        size = random.choice([4, 8])
        right = random.binomial(size, np.clip(success + draft.noise(0.12, Role.REWARD), 0.02, 0.98)) / size
        spread = np.sqrt(right * (1 - right) * size / (size - 1))
        tied = (spread == 0) * 1.0
    else:
        right = success + draft.noise(noise or random.uniform(0.01, 0.08), Role.REWARD)
        spread, tied = (
            draft.around(0.35, 0.1, Role.REWARD_STD),
            np.clip(0.2 + draft.noise(0.08, Role.TIED), 0, 1),
        )
    style = 0.5 + draft.noise(0.01)
    # The rules must not depend on the reward's scale or sign.
    scale, shift = 10 ** random.uniform(-2, 2), random.choice([0, -3])
    draft.columns = {
        "rewards/right/mean": scale * (right + shift),
        "rewards/style/mean": scale * style,
        "reward": scale * (right + shift + 0.5 * style),
        "reward_std": scale * spread,
        "frac_reward_zero_std": tied,
        "loss": draft.noise(0.02, Role.RL_LOSS),
        "grad_norm": draft.around(0.5, 0.3, Role.GRAD_NORM) * (tied < 1),
        "kl": draft.around(1e-3 + 0.04 * draft.time, 0.3, Role.KL),
        "entropy": draft.around(0.8 - 0.4 * draft.time, 0.08, Role.ENTROPY),
        "completions/mean_length": draft.around(
            300 * (1 + random.uniform(-0.25, 0.4) * draft.time), 0.08, Role.LENGTH
        ),
        "completions/clipped_ratio": np.clip(
            random.uniform(0, 0.2) + draft.noise(0.05, Role.TRUNCATED), 0, 1
        ),
        "sampling/sampling_logp_difference/mean": draft.around(0.013, 0.15),
        "learning_rate": 1e-6 * (1 - 0.9 * draft.time),
    }
    return draft.columns


def supervised(draft, *, learns=True):
    draft.choose_log(reinforcement=False)
    level = 2 - learns * draft.random.uniform(0.6, 1.5) * draft.progress()
    scatter = draft.random.uniform(0.01, 0.1)
    draft.columns = {
        "loss": draft.around(level, scatter, Role.LOSS),
        "grad_norm": draft.around(1, 0.3, Role.GRAD_NORM),
    }
    if draft.random.random() < 0.5:
        draft.columns["eval_loss"] = draft.around(level + 0.1, 0.008)
    return draft.columns


def preference(draft):
    draft.choose_log(reinforcement=False)
    progress = draft.progress()
    draft.columns = {
        "loss": draft.around(0.69 - 0.3 * progress, 0.05, Role.LOSS),
        "rewards/margins": progress + draft.noise(0.08, Role.MARGIN),
        "rewards/chosen": -0.2 * progress + draft.noise(0.05, Role.CHOSEN),
        "rewards/accuracies": np.clip(
            0.5 + 0.3 * progress + draft.noise(0.05, Role.PREFERENCE_ACCURACY), 0, 1
        ),
        "grad_norm": draft.around(3, 0.3, Role.GRAD_NORM),
    }
    return draft.columns


def with_machinery(draft):
    """Adds 2 to 5 epochs, and a memory and a step time that warm up and then follow the length."""
    columns, random = draft.columns, draft.random
    lengths = columns.get("completions/mean_length", np.ones(draft.points))
    work, warm = lengths / lengths.mean(), 1 - 0.3 * np.exp(-40 * draft.time)
    columns["epoch"] = random.integers(2, 6) * np.arange(1, draft.points + 1) / draft.points
    columns["step_time"] = draft.around(10 * work / warm, random.uniform(0.02, 0.2))
    columns["perf/cpu_memory_used_gb"] = draft.around(200 * warm, random.uniform(0.005, 0.05))
    columns["perf/max_memory_allocated_gb"] = np.maximum.accumulate(draft.around(30 + 10 * work, 0.03))
    return columns


def timed_grpo(draft):
    grpo(draft)
    return with_machinery(draft)


def timed_supervised(draft):
    """Its evaluation is rounded, as in a printed log."""
    columns = supervised(draft)
    if "eval_loss" in columns:
        columns["eval_loss"] = columns["eval_loss"].round(draft.random.integers(2, 5))
    return with_machinery(draft)


def agent(draft):
    """A GRPO run with tools. It may learn to make fewer calls, or more, and up to a third of them fail."""
    columns, random = grpo(draft), draft.random
    calls = random.uniform(0.6, 4) * random.uniform(0.3, 2) ** draft.progress()
    failing = random.uniform(0.01, 0.35) * random.uniform(0.2, 1.3) ** draft.progress()
    episodes = random.choice([8, 64, 512])
    made = random.poisson(episodes * draft.around(calls, 0.15))
    failed = random.binomial(made, draft.around(failing, 0.3).clip(0, 1))
    columns["tools/call_frequency"] = made / episodes
    columns["tools/failure_frequency"] = failed / np.maximum(made, 1)
    return columns


def small_test_set(draft):
    """A model that stays as it is, and samples its answers to a few dozen questions anew each time."""
    items = draft.random.choice([16, 30, 40, 60, 100])
    chances = draft.random.beta(0.5, 1, items)
    draft.columns = {"eval_accuracy": (draft.random.random((draft.points, items)) < chances).mean(axis=1)}


HEALTHY = {
    "GRPO": grpo,
    "GRPO, tiny batches": lambda draft: grpo(draft, tiny=True),
    "supervised": supervised,
    "preference": preference,
    "GRPO, timed": timed_grpo,
    "supervised, timed": timed_supervised,
    "GRPO with tools": agent,
}
TRENDLESS = {
    "GRPO": lambda draft: grpo(draft, learns=False),
    "GRPO, tiny batches": lambda draft: grpo(draft, learns=False, tiny=True),
    "supervised": lambda draft: supervised(draft, learns=False),
    "a small test set": small_test_set,
}
