"""The Vega runtime for the browser. Bundling it takes seconds, so it is cached per version."""

import contextlib
import hashlib
import os
from functools import cache
from importlib.metadata import version

import altair as alt
from platformdirs import user_cache_path

VEGA_LITE_VERSION = ".".join(alt.SCHEMA_VERSION.split(".")[:2])
_CREDIT = "/* Vega, Vega-Lite, Vega-Embed: BSD-3-Clause, University of Washington Interactive Data Lab */\n"


@cache
def vega_runtime() -> str:
    path = user_cache_path("runcard") / f"vega-{version('vl-convert-python')}-{VEGA_LITE_VERSION}.js"
    with contextlib.suppress(OSError):
        checksum, _, script = path.read_bytes().partition(b"\n")
        if checksum == _checksum(script):
            return script.decode()
    import vl_convert

    script = (_CREDIT + vl_convert.javascript_bundle(vl_version=VEGA_LITE_VERSION)).encode()  # type: ignore[call-arg]
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(_checksum(script) + b"\n" + script)
        draft.replace(path)
    return script.decode()


def _checksum(script: bytes) -> bytes:
    return hashlib.sha256(script).hexdigest().encode()
