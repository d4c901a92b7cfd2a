"""A report that is too wide for paper, and a PDF read back."""

import subprocess

from support import learning, write, write_run

RUNS = ("first", "second")
TERMS = " + ".join(rf"\frac{{\pi_\theta(o_{{{at}}} \mid q)}}{{\pi(o_{{{at}}} \mid q)}} A" for at in range(12))
COLUMNS = [f"column{at}" for at in range(20)]


def write_wide_report(folder):
    for seed, name in enumerate(RUNS):
        write_run(folder / name, learning(seed=seed))
    table = [COLUMNS, ["---"] * len(COLUMNS), [*["0.123456"] * (len(COLUMNS) - 1), "lastcell"]]
    rows = "\n".join("| " + " | ".join(row) + " |" for row in table)
    fold = "<details><summary>More</summary>\n\nFolded away\n\n</details>"
    write(folder / "report.md", f"# Wide\n\n$$J = {TERMS} - \\text{{lastterm}}$$\n\n{rows}\n\n{fold}\n")
    return folder


def sheets(pdf):
    """The lines of each sheet of paper."""
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True).stdout.decode()
    return [sheet.splitlines() for sheet in text.split("\f")[:-1]]


def lines(pdf):
    return [line for sheet in sheets(pdf) for line in sheet]
