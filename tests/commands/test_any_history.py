import json
import math
import re
import tempfile
from pathlib import Path

import pyarrow.parquet
import pytest
from fuzz import PARSERS, mutated, survives
from hypothesis import given, settings
from hypothesis import strategies as st
from support import runcard, write_run

KEY_SETS = [
    "reward reward_std frac_reward_zero_std rewards/a rewards/b kl entropy grad_norm loss eval_reward",
    "reward completions/mean_length completions/clipped_ratio learning_rate epoch objective/kl num_tokens",
    "loss eval_loss eval_accuracy grad_norm learning_rate epoch",
    "loss rewards/chosen rewards/margins rewards/accuracies",
    "whatever",
]
ODD = [0.0, 1.0, -1.0, 1e308, -1e308, 5e-324, math.nan, math.inf, None]


@st.composite
def histories(draw, keys):
    count = draw(st.sampled_from([0, 1, 2, 3, 5, 9, 12, 25, 60]))
    random = draw(st.randoms(use_true_random=True))
    shapes = [
        lambda at, odd: odd,
        lambda at, odd: random.choice(ODD),
        lambda at, odd: random.random(),
        lambda at, odd: at + random.random(),
        lambda at, odd: odd if at > count / 2 else 1 / (at + 1),
        lambda at, odd: odd if random.random() < 0.1 else at / 60,
        lambda at, odd: 10 ** random.uniform(-300, 300),
    ]
    columns = {key: (random.choice(shapes), random.choice(ODD)) for key in keys if random.random() < 0.85}
    steps = random.choice(
        [range(count), range(1, 10**12, 10**10), [random.randint(-3, 9) for _ in range(count)]]
    )
    return [
        {"step": step} | {key: shape(at, odd) for key, (shape, odd) in columns.items()}
        for at, step in zip(range(count), steps)
    ]


@pytest.mark.slow
@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.sampled_from(KEY_SETS).flatmap(lambda keys: st.lists(histories(keys.split()), min_size=1, max_size=4))
)
def test_any_history_builds(runs):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for at, rows in enumerate(runs):
            write_run(folder / f"runs/lr{at // 2}_seed{at}", rows, save_steps=4)
        outcome = runcard("build", folder / "runs", "-o", folder / "site")
        assert "failed" not in outcome.err
        if not any(set(row) - {"step", "epoch"} for rows in runs for row in rows):
            assert outcome.status == 2
            return
        assert outcome.status == 0
        for page in (folder / "site").glob("*.html"):
            for data in re.findall(r'<script type="application/json"[^>]*>(.*?)</script>', page.read_text()):
                json.loads(data, parse_constant=lambda constant: 1 / 0)


@pytest.mark.parametrize("parser", PARSERS)
def test_a_damaged_file_is_read_or_refused(parser, tmp_path):
    assert [seed for seed in range(150) if not survives(parser, mutated(parser, seed), tmp_path)] == []


def test_parquet_whose_statistics_are_damaged_does_not_abort_the_process(tmp_path):
    sink = pyarrow.BufferOutputStream()
    pyarrow.parquet.write_table(pyarrow.table({"completion": [["a"], ["b"]], "reward": [0.0, 1.0]}), sink)
    whole = sink.getvalue().to_pybytes()
    # In the schema, a list's optional element becomes a required one, which the statistics do not fit.
    element = whole.index(b"\x25\x02\x18\x07element")
    assert survives("rollouts-parquet", whole[: element + 1] + b"\x00" + whole[element + 2 :], tmp_path)
