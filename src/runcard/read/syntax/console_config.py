"""What a launch prints about itself before its first row."""

import re
from typing import Any

from runcard.read.syntax.console_settings import literal

ANNOUNCEMENT = re.compile(r"Total (?:optimization steps =|training steps:|steps =) (\d[\d,]{0,17})(?![\d,])")
# verl's settings are in alphabetical order, or else begin with its data.
_VERL_CONFIG = re.compile(r"^(\([^\n()]{1,100}\) )?\{'(?:actor_rollout_ref|data)': \{", re.M)
# Ray may put another process's line at the end of one.
_INTERRUPTION = re.compile(r"\([^()]{0,100}pid=\d[^()]{0,100}\)( .*)?$")
_LONGEST_CONFIG = 500_000


def announced_steps(text: str) -> int:
    totals = ANNOUNCEMENT.findall(text)
    return int(totals[-1].replace(",", "")) if totals else 0


def verl_config(text: str) -> dict[str, Any]:
    """The last one printed. It is parsed as a literal, so nothing in it is run."""
    starts = list(_VERL_CONFIG.finditer(text))
    if not starts:
        return {}
    start = starts[-1]
    prefix = start[1] or ""
    # Other processes may print in between.
    lines = text[start.start() : start.start() + _LONGEST_CONFIG].split("\n")
    prefixed = [line.removeprefix(prefix) for line in lines if line.startswith(prefix)]
    first, *rest = [_INTERRUPTION.sub("", line) for line in prefixed]
    own = [first]
    for line in rest:
        if not own[-1].rstrip().endswith("}") and line.startswith(" "):
            own.append(line)
    config = literal("\n".join(own))
    return config if isinstance(config, dict) else {}
