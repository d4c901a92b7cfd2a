"""Time runcard beside a plain load and MultiQC, as whole processes. Prints the figures of docs/speed.md.

python benchmarks/speed.py SCRATCH [CASE...]    Needs psutil, and 10 GB in SCRATCH. Linux or macOS.
"""

import base64
import compileall
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zlib
from contextlib import suppress
from pathlib import Path
from statistics import median

import numpy as np
import psutil
import workloads
from workloads import made

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "examples/runs"
RUNCARD = str(Path(sys.executable).with_name("runcard"))
REPEATS = 5
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
PARSE_ALL = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.json"):
    json.loads(path.read_bytes())
"""


def seconds(command, **options):
    started = time.perf_counter()
    subprocess.run(command, check=True, **QUIET, **options)
    return time.perf_counter() - started


def peak_mib(command):
    """Summed over the process and its workers. Sampled in a run of its own, since sampling costs time."""
    process, peak = psutil.Popen(command, **QUIET), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
        time.sleep(0.02)
    return peak / 1024**2


def side_by_side(title, commands, out=None, memory=False):
    """Medians, taking the commands in turn so that all meet the same load. The last is the yardstick."""
    times = {name: [] for name in commands}
    for _ in range(REPEATS):
        for name, command in commands.items():
            if out:
                shutil.rmtree(out, ignore_errors=True)
            times[name].append(seconds(command))
    yardstick = median(times[list(commands)[-1]])
    for name, command in commands.items():
        peak = f", {peak_mib(command):.0f} MiB" if memory and name == "runcard" else ""
        print(
            f"{title}, {name}: {median(times[name]):.2f} s, {median(times[name]) / yardstick:.2f} x{peak}",
            flush=True,
        )


def build(runs, out):
    return [RUNCARD, "build", runs, "-o", out]


def plain_load(runs):
    return [sys.executable, HERE / "plain_load.py", runs]


def peers(runs, out):
    python = os.environ.get("MULTIQC_PYTHON", sys.executable)
    installed = subprocess.run([python, "-c", "import multiqc"], **QUIET).returncode == 0
    return {"MultiQC": [python, HERE / "with_multiqc.py", runs, out]} if installed else {}


def examples(scratch, out):
    commands = {
        "runcard": build(EXAMPLES, out),
        "--help": [RUNCARD, "--help"],
        **peers(EXAMPLES, out),
    }
    side_by_side("examples", commands | {"plain load": plain_load(EXAMPLES)}, out)
    with tempfile.TemporaryDirectory() as empty:
        cold = seconds(build(EXAMPLES, scratch / "cold.html"), env=os.environ | {"XDG_CACHE_HOME": empty})
    print(
        f"examples, first build: {cold:.2f} s, "
        f"{(scratch / 'cold.html').stat().st_size / 1e6:.2f} MB as one file"
    )


def highest(packed, key):
    """Of a packed curve. `charts/pack.py` describes the format."""
    index, _, data = zlib.decompress(base64.b64decode(packed)).partition(b"\n")
    curve = next(curve for curve in json.loads(index)["curves"] if curve["key"] == key)
    offset, length, width = curve["raw"][1]
    planes = np.frombuffer(data, np.uint8, length * width, offset).reshape(width, length)
    return np.frombuffer(planes.T.tobytes(), f"<f{width}").max()


def sweep(scratch, out):
    runs, page = made(workloads.sweep, scratch), scratch / "sweep.html"
    commands = {"runcard": build(runs, out), "one file": build(runs, page), **peers(runs, out)}
    side_by_side("sweep", commands | {"plain load": plain_load(runs)}, out, memory=True)
    packs = re.findall(r'id="pack:run-[^"]*">([^<]*)', page.read_text())
    spikes = sum(highest(packed, "grad_norm") >= workloads.SPIKE for packed in packs)
    print(f"sweep as one file: {page.stat().st_size / 1e6:.2f} MB, {spikes} spikes kept")


def large(scratch, out):
    commands = {"runcard": build(made(workloads.large_sweep, scratch), out)}
    side_by_side(
        "1,000 runs", commands | {"100 runs": build(made(workloads.sweep, scratch), out)}, out, memory=True
    )


def long(scratch, out):
    runs, page = made(workloads.long_run, scratch), scratch / "long.html"
    side_by_side(
        "1,000,000 steps", {"runcard": build(runs, page), "plain load": plain_load(runs)}, memory=True
    )
    print(f"1,000,000 steps as one file: {page.stat().st_size / 1e6:.2f} MB")


def checkpoints(scratch, out):
    folders = {"all 50": workloads.checkpoints, "the last alone": workloads.last_checkpoint}
    side_by_side(
        "checkpoints", {name: build(made(make, scratch), out) for name, make in folders.items()}, out
    )


def completions(scratch, out):
    """What a million completions add to the build of one run."""

    def measured(make):
        command = build(made(make, scratch), out)
        return median(seconds(command) for _ in range(3)), peak_mib(command)

    bare_seconds, bare_mib = measured(workloads.no_completions)
    print(f"completions, none: {bare_seconds:.1f} s, {bare_mib:.0f} MiB", flush=True)
    layouts = {
        "Parquet": workloads.completions_as_parquet,
        "JSON Lines": workloads.completions_as_lines,
        "CSV": workloads.completions_as_csv,
    }
    for name, make in layouts.items():
        taken, mib = measured(make)
        print(f"completions, {name}: {taken - bare_seconds:+.1f} s, {mib - bare_mib:+.0f} MiB", flush=True)


def scores(scratch, out):
    runs = made(workloads.scores, scratch)
    commands = {"runcard": build(runs, out), "json": [sys.executable, "-c", PARSE_ALL, runs]}
    side_by_side("200 files of scores", commands, out, memory=True)


def bars(scratch, out):
    runs = made(workloads.progress_bars, scratch)
    megabytes = (runs / "train.log").stat().st_size / 1e6
    taken = median(seconds(build(runs, out)) for _ in range(3))
    print(
        f"{megabytes:.0f} MB of progress bars: {taken:.1f} s, {megabytes / taken:.1f} MB/s, "
        f"{peak_mib(build(runs, out)):.0f} MiB"
    )


def crowd(scratch, out):
    folders = {"among 200,000 files": workloads.crowded_project, "alone": workloads.bare_project}
    side_by_side("5 runs", {name: build(made(make, scratch), out) for name, make in folders.items()}, out)


def watch(scratch, out):
    """The rebuild as the watcher times it, without the wait until its next look."""
    runs = made(workloads.sweep, scratch)
    shutil.rmtree(out, ignore_errors=True)
    full, rebuilds = seconds(build(runs, out)), []
    log = runs / "lr1e-6_seed0/trainer_state.json"
    original = log.read_text()
    with subprocess.Popen(
        [*build(runs, out), "--watch"], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        built = (float(line.split()[-2]) for line in process.stderr if line.startswith("Built in"))
        next(built)
        for rows in (1900, 1950, 1990):
            workloads.write_state(log.parent, json.loads(original)["log_history"][:rows])
            rebuilds.append(next(built))
        process.terminate()
    log.write_text(original)
    print(f"watch: {median(rebuilds):.2f} s, {median(rebuilds) / full:.2f} x a full build")


def browser(scratch, out):
    from in_browser import measure

    seconds(build(made(workloads.sweep, scratch), scratch / "sweep.html"))
    measure(scratch / "sweep.html")


CASES = {
    case.__name__: case
    for case in (examples, sweep, large, long, checkpoints, completions, scores, bars, crowd, watch, browser)
}

if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(exist_ok=True)
    compileall.compile_dir(HERE.parent / "src", quiet=1)
    seconds(build(EXAMPLES, folder / "warm.html"))
    for case in sys.argv[2:] or CASES:
        CASES[case](folder, folder / "out")
