"""What an earlier report said: from a site, a single file or a `summary.json`, of any release."""

import html
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError, cause
from runcard.common.masking import masked
from runcard.common.wording import printable
from runcard.read.files import parse_json, read_text

SUMMARY_FILE = "summary.json"
_SCHEMA = 1
_EMBEDDED = re.compile(r'<template id="runcard-summary">([^<]*)</template>')
_RUN_PAGE = re.compile(
    r'<article class="page[^"]*" id="run-[^"]*" data-title="([^"]*)">(.*?)</article>', re.S
)
_VERDICT = re.compile(r'<span class="verdict (\w+)">')


@dataclass(frozen=True, eq=False)
class RunState:
    """None stands for what the report does not say."""

    name: str
    verdict: str | None
    last_step: int | None = None
    headline: str | None = None
    # Of the headline metric.
    first: float | None = None
    last: float | None = None
    findings: frozenset[str] | None = None
    scores: tuple[float, ...] | None = None


@dataclass(frozen=True)
class Outcome:
    """An experiment's main ranking."""

    experiment: str
    # The names of each group's runs, the best group first.
    groups: dict[str, list[str]]
    baseline: str | None
    clear_lead: bool
    is_ordered: bool


@dataclass(frozen=True)
class ReportState:
    runs: list[RunState]
    outcomes: list[Outcome]


def read_earlier(path: Path) -> ReportState:
    try:
        if path.is_dir():
            return state_of(parse_json(read_text(path / SUMMARY_FILE)))
        text = read_text(path)
        if not text.lstrip().startswith("<"):
            return state_of(parse_json(text))
        if embedded := _EMBEDDED.search(text):
            return state_of(parse_json(html.unescape(embedded[1])))
        if 'href="assets/runcard-' in text:
            return read_earlier(path.parent)
        return _state_of_pages(text)
    except (OSError, RuncardError) as error:
        raise RuncardError(f"Cannot read the earlier report {path}: {cause(error)}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise RuncardError(f"{path} is no site, single file or summary.json that runcard wrote.") from error


def state_of(summary: dict[str, Any]) -> ReportState:
    if summary["schema"] > _SCHEMA:
        raise RuncardError("it was written by a newer runcard; upgrade runcard")
    baselines = {row["experiment"]: _name(row["baseline"]) for row in reversed(summary["comparisons"])}
    outcomes: dict[str, Outcome] = {}
    for row in summary["rankings"]:
        groups = {_name(group["group"]): list(map(_name, group["runs"])) for group in row["order"]}
        name, is_ordered = row["experiment"], bool(row.get("ordered", True))
        outcome = Outcome(_name(name), groups, baselines.get(name), bool(row["clear_lead"]), is_ordered)
        outcomes.setdefault(name, outcome)
    return ReportState([_run(run, summary["benchmarks"]) for run in summary["runs"]], [*outcomes.values()])


def abridged(summary_json: str) -> str:
    """The part of a `summary.json` that `state_of` reads, for a single file to carry."""
    summary = json.loads(summary_json)
    runs = []
    for run in summary["runs"]:
        metrics = {
            key: _only(row, "first last") for key, row in run["metrics"].items() if key == run["headline"]
        }
        findings = [_only(finding, "id") for finding in run["findings"]]
        runs.append(
            _only(run, "name verdict last_step headline") | {"metrics": metrics, "findings": findings}
        )
    part = {
        "schema": summary["schema"],
        "runs": runs,
        "rankings": [_only(row, "experiment order clear_lead ordered") for row in summary["rankings"]],
        "comparisons": [_only(row, "experiment baseline") for row in summary["comparisons"]],
        "benchmarks": [_only(row, "run value") for row in summary["benchmarks"] if row["run"]],
    }
    return json.dumps(part)


def _only(row: dict[str, Any], keys: str) -> dict[str, Any]:
    return {key: row[key] for key in keys.split()}


def _run(run: dict[str, Any], scores: list[dict[str, Any]]) -> RunState:
    headline = run["metrics"].get(run["headline"], {})
    return RunState(
        _name(run["name"]),
        str(run["verdict"]),
        int(run["last_step"]),
        run["headline"],
        headline.get("first"),
        headline.get("last"),
        frozenset(finding["id"] for finding in run["findings"]),
        tuple(sorted(float(row["value"]) for row in scores if row["run"] == run["name"])),
    )


def _state_of_pages(text: str) -> ReportState:
    """A single file of 0.1.0 carries no summary, but each run's page has its name and verdict."""
    runs = []
    for title, page in _RUN_PAGE.findall(text):
        marked = _VERDICT.search(page)
        verdict = marked[1].replace("doubted", "improved") if marked else None
        runs.append(RunState(_name(html.unescape(title)), verdict))
    if not runs:
        raise RuncardError("it lists no runs")
    return ReportState(runs, [])


def _name(name: str) -> str:
    return masked(printable(name.replace("\n", " ")))
