"""The Vega runtime for the browser. Bundling it takes seconds, so it is cached per version."""

from functools import cache
from importlib.metadata import version

from runcard.cache import cached
from runcard.charts.specs import vega_lite_version

_CREDIT = "/* Vega, Vega-Lite, Vega-Embed: BSD-3-Clause, University of Washington Interactive Data Lab */\n"


@cache
def vega_runtime() -> str:
    return cached(f"vega-{version('vl-convert-python')}-{vega_lite_version()}.js", _bundle)


def _bundle() -> str:
    import vl_convert

    return _CREDIT + vl_convert.javascript_bundle(vl_version=vega_lite_version())  # type: ignore[call-arg]
