"""The noise of real logs, to put under simulated curves."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

import runcard
from runcard.names.metrics import vocabulary_of
from runcard.names.metrics.roles import Role

FEWEST_POINTS = 60
# These scatter in proportion to their level, so their residuals are those of the logarithm.
PROPORTIONAL = (Role.LOSS, Role.REWARD_STD, Role.GRAD_NORM, Role.KL, Role.ENTROPY, Role.LENGTH)
ADDITIVE = (
    Role.REWARD,
    Role.RL_LOSS,
    Role.TIED,
    Role.TRUNCATED,
    Role.MARGIN,
    Role.CHOSEN,
    Role.PREFERENCE_ACCURACY,
)
# A run begins with a bend that is too sharp for the trend to follow.
WARM_UP = 0.1
# The running median's width, as a share of the log. What lasts under half of that stays in the residuals.
TREND_WIDTH = 1 / 3
# A metric with more zeros than this has no logarithm to speak of.
MOST_ZEROS = 0.1


@dataclass(frozen=True)
class Donor:
    """One log's residuals by role, all at the same steps."""

    name: str
    kind: str
    reinforcement: bool
    residuals: dict

    @property
    def points(self):
        return len(next(iter(self.residuals.values())))

    @property
    def fingerprint(self):
        """Alike for copies of one log."""
        return tuple(self.residuals[Role.REWARD if self.reinforcement else Role.LOSS].round(3))

    def resample(self, random, points):
        """Unbroken stretches of up to half the log, the same for every metric."""
        block = min(points, self.points // 2)
        starts = random.integers(self.points - block + 1, size=-(-points // block))
        rows = (starts[:, None] + np.arange(block)).ravel()[:points]
        return {role: values[rows] for role, values in self.residuals.items()}


def donors_in(folder):
    """A list of donors for each subfolder, so that a sweep can count as one log."""
    projects, seen = [], set()
    for path in sorted(folder.iterdir()):
        try:
            with warnings.catch_warnings(action="ignore"):
                runs = runcard.load(path)
        except runcard.RuncardError:
            continue
        donors = []
        for run in runs:
            donor = donor_of(run, path.name)
            if donor and donor.fingerprint not in seen:
                seen.add(donor.fingerprint)
                donors.append(donor)
        if donors:
            projects.append(donors)
    return projects


def donor_of(run, name):
    vocabulary = vocabulary_of(tuple(run.series))
    main = Role.REWARD if vocabulary.reinforcement else Role.LOSS
    if not vocabulary.key(main):
        return None
    steps = run.series[vocabulary.key(main)].finite().steps
    if len(steps) < FEWEST_POINTS:
        return None
    steps = steps[int(WARM_UP * len(steps)) :]
    residuals = {}
    for role in (*PROPORTIONAL, *ADDITIVE):
        if not vocabulary.key(role):
            continue
        series = run.series[vocabulary.key(role)].finite()
        values = series.values[np.isin(series.steps, steps)]
        if len(values) == len(steps) and (found := residuals_of(values, role in PROPORTIONAL)) is not None:
            residuals[role] = found
    return Donor(name, vocabulary.kind, vocabulary.reinforcement, residuals) if main in residuals else None


def residuals_of(values, proportional):
    """Proportional ones keep their size. Additive ones have no common unit, and get a deviation of 1."""
    if proportional:
        if np.mean(values <= 0) > MOST_ZEROS:
            return None
        values = np.log(np.maximum(values, values[values > 0].min()))
    # Unlike a mean, a median follows a step, and leaves a spike whole.
    residuals = values - median_filter(values, int(TREND_WIDTH * len(values)) | 1, mode="mirror")
    if np.ptp(residuals) == 0:
        return None
    return residuals if proportional else (residuals - residuals.mean()) / residuals.std()
