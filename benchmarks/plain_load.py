"""The yardstick for speed: a script that only loads each run into a data frame."""

import json
import sys
from pathlib import Path

import pandas as pd

for path in sorted(Path(sys.argv[1]).rglob("trainer_state.json")):
    with path.open() as file:
        pd.DataFrame(json.load(file)["log_history"])
