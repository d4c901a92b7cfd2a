"""One Vega-Lite spec per kind of chart. Altair is slow to import and to build one, so each is cached."""

import json
from functools import cache
from importlib.metadata import version
from pathlib import Path

from runcard.common import wording
from runcard.common.cache import cached, digest
from runcard.present.charts.slots import Spec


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
    sources = [
        Path(__file__).with_name("slots.py"),
        Path(__file__).with_name("kinds.py"),
        Path(wording.__file__),
    ]
    return f"{version('altair')}-{digest(b''.join(path.read_bytes() for path in sources))[:16]}"
