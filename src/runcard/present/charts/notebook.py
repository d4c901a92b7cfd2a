"""A figure as an Altair chart."""

import altair as alt

from runcard.present.charts.slots import Spec

# Layered, or concatenated if it has panels.
AltairChart = alt.TopLevelMixin
# Paper's 8 points would be 8 pixels.
_TYPE_SIZE = 11


def altair_chart(printed: Spec) -> AltairChart:
    config = dict(printed["config"])
    for part in ("axis", "legend"):
        config[part] = config[part] | {"labelFontSize": _TYPE_SIZE, "titleFontSize": _TYPE_SIZE}
    config["legend"] |= {"clipHeight": _TYPE_SIZE, "columns": min(config["legend"]["columns"], 4)}
    # Black type must stay readable in a dark notebook.
    chart: AltairChart = alt.Chart.from_dict(
        printed | {"config": config, "background": "white", "padding": 8}
    )
    return chart
