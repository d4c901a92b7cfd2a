"""Healthy runs whose noise resembles a fault."""

import numpy as np
import pytest
from support import only_run, rows_of, write_run


def alarms(folder, **columns):
    findings = only_run(write_run(folder, rows_of(**columns)))["findings"]
    return [finding["id"] for finding in findings if finding["severity"] != "note"]


def test_a_noisy_length_does_not_turn_dips_into_collapses(tmp_path):
    found = []
    for seed in range(12):
        random = np.random.default_rng(seed)
        reward = random.binomial(4, np.linspace(0.2, 0.6, 1000)) / 4
        length = 300 * np.exp(0.7 * random.normal(size=1000))
        found += alarms(tmp_path / str(seed), reward=reward, completion_length=length)
    assert "collapse" not in found


@pytest.mark.parametrize(("high", "expected"), [(1, []), (8, ["loss-spike"])])
def test_one_high_batch_at_the_end_is_no_climb(tmp_path, high, expected):
    loss = np.interp(np.arange(30), [0, 10], [2, 1]) + 0.01 * np.random.default_rng(0).normal(size=30)
    loss[-high:] = 1.45
    assert alarms(tmp_path, loss=loss) == expected
