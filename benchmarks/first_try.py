"""Build the public repositories of first_try.json, and print each lead beside its first-try grade.

python benchmarks/first_try.py CLONES SCRATCH [ROUND...]

CLONES has a git directory for each repository, in or under a folder called OWNER+NAME. Nothing of theirs is
run. A lead that is built today is no first try: the code has been changed since each round was graded.
"""

import json
import subprocess
import sys
import warnings
from pathlib import Path

import runcard

ROUNDS = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))["rounds"]


def unpack(clone, commit, folder):
    """Plain files only. A partial clone may lack the largest."""
    git = ["git", "--git-dir", str(min(clone.rglob("HEAD"), key=lambda head: len(head.parts)).parent)]
    listing = subprocess.check_output([*git, "ls-tree", "-rz", commit]).decode(errors="replace")
    for entry in listing.rstrip("\0").split("\0"):
        about, _, name = entry.partition("\t")
        mode, _, blob = about.split()
        path = folder / name
        if mode not in ("100644", "100755") or not path.resolve().is_relative_to(folder.resolve()):
            continue
        shown = subprocess.run([*git, "cat-file", "blob", blob], capture_output=True)
        if shown.returncode == 0:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(shown.stdout)


def lead_of(folder, site):
    try:
        with warnings.catch_warnings(action="ignore"):
            runcard.build(folder, site)
    except runcard.RuncardError as error:
        return f"(error: {error})"
    return json.loads((site / "summary.json").read_text(encoding="utf-8"))["lead"]


def figures(cases):
    true = sum(not case["false"] for case in cases)
    full = sum(case["conclusion"] == "full" for case in cases)
    mended = sum(case["after_lines"] for case in cases)
    return (
        f"of {len(cases)}, nothing false in {true}, the conclusion in {full}, after offered lines in {mended}"
    )


def main(clones, scratch, *numbers):
    for number, graded in enumerate(ROUNDS, 1):
        if numbers and str(number) not in numbers:
            continue
        print(f"Round {number}, first try at {graded['runcard'][:7]}: {figures(graded['cases'])}")
        for case in graded["cases"]:
            name = case["repository"].replace("/", "+")
            clone, folder = Path(clones, name), Path(scratch, "repositories", name)
            if not clone.is_dir():
                print(f"\n{case['repository']}: no clone")
                continue
            if not folder.exists():
                unpack(clone, case["commit"], folder)
            print(f"\n{case['repository']}\n  authors: {case['authors']}\n  then:    {case['lead']}")
            print(f"  now:     {lead_of(folder, Path(scratch, 'sites', name))}")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
