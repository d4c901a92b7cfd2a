"""The same runs as a MultiQC report: one line chart per metric."""

import json
import sys
from collections import defaultdict
from pathlib import Path

import multiqc
from multiqc.plots import linegraph

curves = defaultdict(lambda: defaultdict(dict))
for path in sorted(Path(sys.argv[1]).rglob("trainer_state.json")):
    for row in json.loads(path.read_text())["log_history"]:
        for key in row.keys() - {"step", "epoch"}:
            curves[key][path.parent.name][row["step"]] = row[key]
module = multiqc.BaseMultiqcModule(name="Training", anchor="training")
for at, (key, by_run) in enumerate(sorted(curves.items())):
    module.add_section(
        name=key, anchor=f"s{at}", plot=linegraph.plot(dict(by_run), {"id": f"p{at}", "title": key})
    )
multiqc.report.modules.append(module)
multiqc.config.no_version_check = True
multiqc.write_report(output_dir=sys.argv[2], force=True)
