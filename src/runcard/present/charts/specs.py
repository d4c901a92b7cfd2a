"""One Vega-Lite spec per kind of chart. Altair is slow to import and to build one, so each is cached.

A string that starts with @ is a slot, and so is a list that holds only such a string.
`fill` here and `fillSlots` in the browser put a figure's own values there.
"""

import json
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from runcard.common import wording
from runcard.common.cache import cached, digest

Spec = dict[str, Any]
LABEL_SIZE = "labelSize"


def fill(spec: Any, slots: dict[str, Any]) -> Any:
    if isinstance(spec, list):
        if len(spec) == 1 and isinstance(spec[0], str) and spec[0] in slots:
            return slots[spec[0]]
        return [fill(item, slots) for item in spec]
    if isinstance(spec, dict):
        return {key: fill(value, slots) for key, value in spec.items()}
    return slots.get(spec, spec) if isinstance(spec, str) else spec


@cache
def spec_of(kind: str) -> Spec:
    def build() -> str:
        from runcard.present.charts.kinds import built_spec

        return json.dumps(built_spec(kind))

    spec: Spec = json.loads(cached(f"spec-{kind}-{_edition()}.json", build))
    return spec


def vega_lite_version() -> str:
    """That for which Altair writes, such as "v6.1"."""
    schema = spec_of("curve")["$schema"].rpartition("/")[2]
    return ".".join(schema.split(".")[:2])


@cache
def _edition() -> str:
    """Of all that goes into a spec."""
    sources = [Path(__file__), Path(__file__).with_name("kinds.py"), Path(wording.__file__)]
    return f"{version('altair')}-{digest(b''.join(path.read_bytes() for path in sources))[:16]}"
