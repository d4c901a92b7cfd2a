import math

import numpy as np
import pytest
from scipy import stats

from runcard.analyse.quantiles import student_ppf


def test_students_quantiles_are_scipys():
    freedoms = [*np.geomspace(0.3, 1e9, 80), *range(1, 12), 1999.9, 2000]
    for probability in (0.51, 0.75, 0.9, 0.975, 0.99, 0.9995, 1 - 1e-6, 1 - 1e-9):
        ours = [student_ppf(float(freedom), probability) for freedom in freedoms]
        assert ours == pytest.approx(stats.t.ppf(probability, freedoms), rel=1e-10)


def test_odd_degrees_of_freedom_raise_nothing():
    assert math.isnan(student_ppf(0, 0.975)) and math.isnan(student_ppf(math.nan, 0.975))
    assert student_ppf(math.inf, 0.975) == pytest.approx(1.959964)
    assert student_ppf(1e-4, 0.975) > 1e100
