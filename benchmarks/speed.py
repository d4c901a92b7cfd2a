"""Time runcard beside a plain load and MultiQC, as whole processes. Prints the figures of docs/speed.md.

Needs psutil, and 10 GB in SCRATCH. Linux or macOS.
"""

import argparse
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
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
import psutil
import workloads

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "examples/runs"
RUNCARD = str(Path(sys.executable).with_name("runcard"))
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
PARSE_ALL = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.json"):
    json.loads(path.read_bytes())
"""


@dataclass(frozen=True)
class Bench:
    scratch: Path
    repeats: int
    # A folder with a whole project in each of its subfolders.
    repositories: Path | None

    @property
    def out(self):
        return self.scratch / "out"

    def made(self, make):
        return workloads.made(make, self.scratch)

    def seconds(self, command):
        return median(seconds(command) for _ in range(self.repeats))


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


def side_by_side(bench, title, commands, memory=False):
    """Medians, taking the commands in turn so that all meet the same load. The last is the yardstick."""
    times = {name: [] for name in commands}
    for _ in range(bench.repeats):
        for name, command in commands.items():
            shutil.rmtree(bench.out, ignore_errors=True)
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


def check(runs):
    return [RUNCARD, "check", runs, "--fail-on", "never"]


def plain_load(runs):
    return [sys.executable, HERE / "plain_load.py", runs]


def peers(runs, out):
    python = os.environ.get("MULTIQC_PYTHON", sys.executable)
    installed = subprocess.run([python, "-c", "import multiqc"], **QUIET).returncode == 0
    return {"MultiQC": [python, HERE / "with_multiqc.py", runs, out]} if installed else {}


def examples(bench):
    commands = {
        "runcard": build(EXAMPLES, bench.out),
        "--help": [RUNCARD, "--help"],
        **peers(EXAMPLES, bench.out),
    }
    side_by_side(bench, "examples", commands | {"plain load": plain_load(EXAMPLES)})
    with tempfile.TemporaryDirectory() as empty:
        cold = seconds(
            build(EXAMPLES, bench.scratch / "cold.html"), env=os.environ | {"XDG_CACHE_HOME": empty}
        )
    print(
        f"examples, first build: {cold:.2f} s, "
        f"{(bench.scratch / 'cold.html').stat().st_size / 1e6:.2f} MB as one file"
    )


def highest(packed, key):
    """Of a packed curve. `charts/pack.py` describes the format."""
    index, _, data = zlib.decompress(base64.b64decode(packed)).partition(b"\n")
    curve = next(curve for curve in json.loads(index)["curves"] if curve["key"] == key)
    offset, length, width = curve["raw"][1]
    planes = np.frombuffer(data, np.uint8, length * width, offset).reshape(width, length)
    return np.frombuffer(planes.T.tobytes(), f"<f{width}").max()


def sweep(bench):
    runs, page = bench.made(workloads.sweep), bench.scratch / "sweep.html"
    commands = {"runcard": build(runs, bench.out), "one file": build(runs, page), **peers(runs, bench.out)}
    side_by_side(bench, "sweep", commands | {"plain load": plain_load(runs)}, memory=True)
    packs = re.findall(r'id="pack:run-[^"]*">([^<]*)', page.read_text())
    spikes = sum(highest(packed, "grad_norm") >= workloads.SPIKE for packed in packs)
    print(f"sweep as one file: {page.stat().st_size / 1e6:.2f} MB, {spikes} spikes kept")


def large(bench):
    commands = {"runcard": build(bench.made(workloads.large_sweep), bench.out)}
    side_by_side(
        bench,
        "1,000 runs",
        commands | {"100 runs": build(bench.made(workloads.sweep), bench.out)},
        memory=True,
    )


def long(bench):
    runs, page = bench.made(workloads.long_run), bench.scratch / "long.html"
    side_by_side(
        bench, "1,000,000 steps", {"runcard": build(runs, page), "plain load": plain_load(runs)}, memory=True
    )
    print(f"1,000,000 steps as one file: {page.stat().st_size / 1e6:.2f} MB")


def checkpoints(bench):
    folders = {"all 50": workloads.checkpoints, "the last alone": workloads.last_checkpoint}
    side_by_side(
        bench, "checkpoints", {name: build(bench.made(make), bench.out) for name, make in folders.items()}
    )


def completions(bench):
    """What a million completions add to the build of one run."""

    def measured(make):
        command = build(bench.made(make), bench.out)
        return bench.seconds(command), peak_mib(command)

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


def episodes(bench):
    folders = {
        "as text": workloads.episodes_as_text,
        "as messages": workloads.episodes_as_messages,
        "plain completions": workloads.no_episodes,
    }
    commands = {name: build(bench.made(make), bench.out) for name, make in folders.items()}
    side_by_side(bench, "50,000 episodes", commands)


def scores(bench):
    runs = bench.made(workloads.scores)
    commands = {"runcard": build(runs, bench.out), "json": [sys.executable, "-c", PARSE_ALL, runs]}
    side_by_side(bench, "200 files of scores", commands, memory=True)


def score_files(bench):
    folders = {"3,000": workloads.score_files, "600": workloads.fewer_score_files}
    commands = {name: build(bench.made(make), bench.out) for name, make in folders.items()}
    side_by_side(bench, "small files of scores", commands)


def home_made(bench):
    runs = bench.made(workloads.home_made_lines)
    megabytes = sum(log.stat().st_size for log in runs.iterdir()) / 1e6
    taken = bench.seconds(check(runs))
    print(f"{megabytes:.1f} MB of home-made lines, check: {taken:.2f} s, {megabytes / taken:.1f} MB/s")


def blank(bench):
    taken = bench.seconds(check(bench.made(workloads.blank_lines)))
    print(f"a gzip of 16 MB of blank lines, check: {taken:.2f} s")


def repositories(bench):
    if bench.repositories is None:
        print("repositories: left out, since --repositories names no folder")
        return
    for project in sorted(filter(Path.is_dir, bench.repositories.iterdir())):
        shutil.rmtree(bench.out, ignore_errors=True)
        try:
            print(f"{project.name}: {bench.seconds(build(project, bench.out)):.2f} s", flush=True)
        except subprocess.CalledProcessError as error:
            print(f"{project.name}: no report, exit code {error.returncode}", flush=True)


def bars(bench):
    runs = bench.made(workloads.progress_bars)
    megabytes = (runs / "train.log").stat().st_size / 1e6
    taken = bench.seconds(build(runs, bench.out))
    print(
        f"{megabytes:.0f} MB of progress bars: {taken:.1f} s, {megabytes / taken:.1f} MB/s, "
        f"{peak_mib(build(runs, bench.out)):.0f} MiB"
    )


def crowd(bench):
    folders = {"among 200,000 files": workloads.crowded_project, "alone": workloads.bare_project}
    side_by_side(
        bench, "5 runs", {name: build(bench.made(make), bench.out) for name, make in folders.items()}
    )


def watch(bench):
    """The rebuild as the watcher times it, without the wait until its next look."""
    runs = bench.made(workloads.sweep)
    shutil.rmtree(bench.out, ignore_errors=True)
    full, rebuilds = seconds(build(runs, bench.out)), []
    log = runs / "lr1e-6_seed0/trainer_state.json"
    original = log.read_text()
    with subprocess.Popen(
        [*build(runs, bench.out), "--watch"], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        built = (float(line.split()[-2]) for line in process.stderr if line.startswith("Built in"))
        next(built)
        for rows in (1900, 1950, 1990):
            workloads.write_state(log.parent, json.loads(original)["log_history"][:rows])
            rebuilds.append(next(built))
        process.terminate()
    log.write_text(original)
    print(f"watch: {median(rebuilds):.2f} s, {median(rebuilds) / full:.2f} x a full build")


def browser(bench):
    from in_browser import measure

    seconds(build(bench.made(workloads.sweep), bench.scratch / "sweep.html"))
    measure(bench.scratch / "sweep.html")


CASES = {
    case.__name__: case
    for case in (
        *(examples, sweep, large, long, checkpoints, completions, episodes, scores, score_files),
        *(home_made, blank, bars, repositories, crowd, watch, browser),
    )
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, metavar="SCRATCH", help="keeps the workloads for the next time")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"all, or some of: {', '.join(CASES)}")
    parser.add_argument("--repeats", type=int, default=5, help="each time is the median of so many")
    parser.add_argument("--repositories", type=Path, metavar="FOLDER", help="has a project in each subfolder")
    arguments = parser.parse_intermixed_args()
    if unknown := [case for case in arguments.cases if case not in CASES]:
        parser.error(f"there is no case '{unknown[0]}'")
    if arguments.repeats < 1:
        parser.error("--repeats must be 1 or more")

    bench = Bench(arguments.scratch.resolve(), arguments.repeats, arguments.repositories)
    bench.scratch.mkdir(exist_ok=True)
    compileall.compile_dir(HERE.parent / "src", quiet=1)
    seconds(build(EXAMPLES, bench.scratch / "warm.html"))
    for case in arguments.cases or CASES:
        CASES[case](bench)


if __name__ == "__main__":
    main()
