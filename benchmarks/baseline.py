"""The yardstick for speed: a script that only imports the four libraries and loads the runs."""

import json
import sys
from pathlib import Path

import altair  # noqa: F401
import jinja2  # noqa: F401
import markdown  # noqa: F401
import pandas as pd

for path in sorted(Path(sys.argv[1]).rglob("trainer_state.json")):
    with path.open() as file:
        pd.DataFrame(json.load(file)["log_history"]).describe()
