"""Arguments and messages. Heavy imports wait until a command runs, so that `--help` is quick."""

import errno
import io
import os
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from runcard.errors import RuncardError
from runcard.process import collect_garbage_seldom
from runcard.wording import listed, plural, printable

if TYPE_CHECKING:
    from runcard.results import Report

T = TypeVar("T")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
app = typer.Typer(
    help="Reports on training runs that say what happened, with the evidence.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Paths = Annotated[
    list[str], typer.Argument(metavar="PATH...", help="Folders of runs, single logs, archives or URLs.")
]
Anonymize = Annotated[bool, typer.Option("--anonymize", help="Leave out what could identify the author.")]


class Gate(StrEnum):
    error = "error"
    warning = "warning"
    never = "never"


class Width(StrEnum):
    column = "column"
    full = "full"


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"runcard {version('runcard')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Only declares the options that come before a command."""


@app.command()
def build(
    context: typer.Context,
    paths: Paths,
    out: Annotated[
        Path, typer.Option("-o", "--out", help="A folder, or one file if it ends in .html.")
    ] = Path("site"),
    title: Annotated[str | None, typer.Option(help="The report's title.")] = None,
    anonymize: Anonymize = False,
    watch: Annotated[bool, typer.Option("--watch", help="Rebuild whenever a log changes.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if a log was skipped.")] = False,
) -> None:
    """Write the report."""
    from runcard import pipeline
    from runcard.examination import Job
    from runcard.watch import changes

    job = Job(_roots(context, paths), title, anonymize, _progress)

    def build_once() -> "Report":
        report = pipeline.build(job, out)
        _finish(report, "Report on", pipeline.front_page(out))
        return report

    if not watch:
        raise typer.Exit(int(bool(build_once().skipped) and strict))
    typer.echo("Watching for changes. Ctrl-C stops.", err=True)
    with suppress(KeyboardInterrupt):
        for _ in changes(job.roots):
            try:
                started = time.monotonic()
                build_once()
                _complain(f"Built in {time.monotonic() - started:.2f} s")
            except RuncardError as error:
                _complain(f"error: {error}")


@app.command()
def export(
    context: typer.Context,
    paths: Paths,
    out: Annotated[Path, typer.Option("-o", "--out", help="The folder to write.")] = Path("export"),
    width: Annotated[Width, typer.Option(help="Of figures: 3.25 or 6.75 inches.")] = Width.column,
    anonymize: Anonymize = False,
) -> None:
    """Write figures, tables, LaTeX macros and the data for a paper."""
    from runcard import pipeline
    from runcard.examination import Job

    job = Job(_roots(context, paths), anonymize=anonymize, progress=_progress)
    _finish(pipeline.export(job, out, width.value), "Exports of", out)


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="The runs folder.")] = Path(),
    pages: Annotated[bool, typer.Option("--pages", help="Write a GitHub Pages workflow instead.")] = False,
    source: Annotated[
        str | None, typer.Option(metavar="GIT-URL", help="Where the workflow installs runcard from.")
    ] = None,
) -> None:
    """Write a runcard.toml and a report.md that fit the runs. Overwrites nothing."""
    from runcard import output, pipeline, starters
    from runcard.examination import Job

    if not folder.is_dir():
        raise RuncardError(f"{folder} is not a folder.")
    if pages:
        files = starters.workflow_file(folder, source)
    else:
        files = starters.starter_files(folder, pipeline.examine(Job([folder], progress=_progress)))
    for path, text in files.items():
        typer.echo(f"Wrote {path}" if output.write_new(path, text) else f"Kept {path}, which exists")


@app.command()
def check(
    context: typer.Context,
    paths: Paths,
    as_json: Annotated[bool, typer.Option("--json", help="Print summary.json.")] = False,
    fail_on: Annotated[
        Gate, typer.Option(case_sensitive=False, help="Exit with 1 if a finding is this grave.")
    ] = Gate.never,
) -> None:
    """Say what happened in each run, without writing a report."""
    from runcard import pipeline
    from runcard.examination import Job
    from runcard.findings.rule import Severity
    from runcard.pages.document import summary_json
    from runcard.pages.terminal import terminal_text

    report = pipeline.examine(Job(_roots(context, paths), progress=_progress))
    _warn(report)
    width = min(shutil.get_terminal_size().columns, 110)
    typer.echo(summary_json(report) if as_json else terminal_text(report, width), nl=False)
    if fail_on != Gate.never and report.shows(Severity(fail_on)):
        raise typer.Exit(1)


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


def _roots(context: typer.Context, paths: list[str]) -> list[Path]:
    from runcard.readers.finding.remote import is_remote, local_roots

    if context.params.get("watch") and any(map(is_remote, paths)):
        raise RuncardError("--watch needs folders on this machine, not URLs or archives.")
    return context.with_resource(local_roots(paths, lambda warning: _complain(f"warning: {warning}")))


def _finish(report: "Report", what: str, where: Path) -> None:
    _warn(report)
    count = len(report.entries)
    read = [f"{count} {plural('run', count)}"] if count else []
    if files := len(report.benchmarks.shown_sources):
        read.append(f"{files} {plural('file', files)} of scores")
    typer.echo(f"{what} {listed(read) or '0 runs'}: {where}")


def _warn(report: "Report") -> None:
    names = defaultdict(list)
    for entry in report.entries:
        for warning in (*entry.run.warnings, *entry.diagnosis.faults):
            names[warning].append(entry.run.name)
    for warning, runs in names.items():
        _complain(f"warning: {listed(runs, 2)}: {warning}")
    for warning in report.warnings:
        _complain(f"warning: {warning}")
    for item in report.skipped:
        _complain(f"skipped: {item.source}: {item.reason}")


def _complain(message: str) -> None:
    # If this stream is full too, the exit status must do.
    with suppress(OSError):
        typer.echo(printable(message), err=True)


def main() -> None:
    # The arrays are small, so threads of the linear algebra library would only take time from the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows, or an old locale, cannot hold every run's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    collect_garbage_seldom()
    try:
        app(prog_name="runcard")
    except RuncardError as error:
        _complain(f"error: {error}")
        sys.exit(2)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        _complain(f"error: Cannot write the output: {error.strerror}.")
        # Otherwise Python tries again as it exits, and reports that too.
        with suppress(OSError):
            sys.stdout.close()
        sys.exit(2)
