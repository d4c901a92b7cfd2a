"""The macros cover the numbers of the exported tables."""

import json
import re

import pandas as pd
import pytest
from support import learning, runcard, write, write_run

from runcard.names.identifiers import slugs


def test_every_metric_setting_and_total_of_a_table_has_a_macro(tmp_path):
    for name, rate, gain in (("plain", 1e-5, 0.3), ("ours", 3e-5, 0.6)):
        for seed in (1, 2):
            rows = learning(seed=seed + round(10 * gain), gain=gain)
            rows += [{"step": row["step"], "eval_reward": row["reward"] - 0.1} for row in rows[9::10]]
            folder = write_run(tmp_path / "runs" / f"{name}_seed{seed}", rows)
            write(folder / "config.json", json.dumps({"learning_rate": rate}))
    assert runcard("export", tmp_path / "runs", "-o", tmp_path / "out").status == 0
    found = re.findall(
        r"(?m)^\\runcarddefine\{(.*?)\}\{(.*?)\}\{(.*)\}$", (tmp_path / "out/macros.tex").read_text()
    )
    macros = {(name, key): text for name, key, text in found}
    table = pd.read_csv(tmp_path / "out/tables/results.csv")
    assert table.metric.nunique() > 1
    for row in table.itertuples():
        prefix = "" if row.metric == table.metric[0] else f"{slugs([row.metric])[0]}-"
        assert float(macros[row.group, f"{prefix}mean"]) == pytest.approx(row.mean, rel=0.01)
        assert float(macros[row.group, f"{prefix}sd"]) == pytest.approx(row.sd, rel=0.01)
    assert macros["ours", "setting-learning-rate"] == "3e-5"
    assert macros["runs/total", "compute-steps"] == "240"
