"""The Vega runtime for the browser. Bundling it takes seconds, so it is cached per version."""

from functools import cache
from importlib.metadata import version

from runcard.common.cache import cached
from runcard.present.charts import converter
from runcard.present.charts.pack import deflated
from runcard.present.charts.specs import vega_lite_version

CREDIT = "/* Vega, Vega-Lite, Vega-Embed: BSD-3-Clause, University of Washington Interactive Data Lab */\n"


@cache
def load_vega_runtime() -> str:
    """Raises `RuncardError` if it is not cached and vl-convert cannot run."""
    return cached(f"vega-{version('vl-convert-python')}-{vega_lite_version()}.js", _bundle)


def vega_runtime() -> str:
    """As it stands in the pages made so far: empty if none has it."""
    return load_vega_runtime() if load_vega_runtime.cache_info().currsize else ""


@cache
def packed(runtime: str) -> str:
    """For a single file, which no server compresses. `loadVega` in `chart.js` reads it."""
    return deflated(runtime.encode(), level=7)


def _bundle() -> str:
    return CREDIT + converter.javascript_bundle(vega_lite_version())
