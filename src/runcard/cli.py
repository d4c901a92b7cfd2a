"""Arguments and messages. Heavy imports wait until a command runs, so that `--help` is quick."""

import shutil
import sys
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from runcard.errors import RuncardError

if TYPE_CHECKING:
    from runcard.results import Report

T = TypeVar("T")
app = typer.Typer(
    help="Reports on training runs that say what happened, with the evidence.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Paths = Annotated[list[str], typer.Argument(metavar="PATH...", help="Folders of runs, or single logs.")]


class Gate(StrEnum):
    error = "error"
    warning = "warning"
    never = "never"


@app.command()
def build(
    paths: Paths,
    out: Annotated[
        Path, typer.Option("-o", "--out", help="A folder, or one file if it ends in .html.")
    ] = Path("site"),
    title: Annotated[str | None, typer.Option(help="The report's title.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if a log was skipped.")] = False,
) -> None:
    """Write the report."""
    from runcard import pipeline

    built = pipeline.build(paths, out, title=title, progress=_progress)
    _warn(built.report)
    count = len(built.report.entries)
    typer.echo(f"Report on {count} run{'s' * (count != 1)}: {built.front_page}")
    raise typer.Exit(int(strict and bool(built.report.skipped)))


@app.command()
def check(
    paths: Paths,
    as_json: Annotated[bool, typer.Option("--json", help="Print summary.json.")] = False,
    fail_on: Annotated[
        Gate, typer.Option(case_sensitive=False, help="Exit with 1 if a finding is this grave.")
    ] = Gate.never,
) -> None:
    """Say what happened in each run, without writing a report."""
    from runcard import pipeline
    from runcard.pages.document import summary_json
    from runcard.pages.terminal import terminal_text

    report = pipeline.examine(paths, progress=_progress)
    _warn(report)
    width = min(shutil.get_terminal_size().columns, 110)
    typer.echo(summary_json(report) if as_json else terminal_text(report, width), nl=False)
    failing = {Gate.error: {"error"}, Gate.warning: {"error", "warning"}, Gate.never: set()}[fail_on]
    raise typer.Exit(int(any(f.severity in failing for e in report.entries for f in e.diagnosis.findings)))


@app.command()
def explain(finding_id: Annotated[str, typer.Argument(metavar="FINDING-ID")]) -> None:
    """Say what a finding means, and what to try."""
    from runcard.findings import explain

    typer.echo(explain.explain(finding_id), nl=False)


def _progress(items: Iterable[T], total: int) -> Iterable[T]:
    if total < 10 or not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, "Reading runs", total, console=Console(stderr=True), transient=True)


def _warn(report: "Report") -> None:
    from runcard.pages.terminal import printable

    for entry in report.entries:
        for warning in (*entry.run.warnings, *entry.diagnosis.faults):
            typer.echo(printable(f"warning: {entry.run.name}: {warning}"), err=True)
    for item in report.skipped:
        typer.echo(printable(f"skipped: {item.source}: {item.reason}"), err=True)


def main() -> None:
    try:
        app(prog_name="runcard")
    except RuncardError as error:
        typer.echo(f"error: {error}", err=True)
        sys.exit(2)
