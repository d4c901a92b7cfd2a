"""Arguments and messages. Heavy imports wait until a command runs, so that `--help` is quick."""

import errno
import io
import os
import shutil
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from runcard.common.errors import RuncardError
from runcard.common.process import collect_garbage_seldom
from runcard.common.wording import listed, plural, printable

if TYPE_CHECKING:
    from runcard.compare.results import Report
    from runcard.read.earlier_report import ReportState

T = TypeVar("T")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_PATH = click.Path(path_type=Path, readable=False)
_ABOUT_PATHS = "A PATH is a folder of runs, a single log, an archive or a URL."
_paths = click.argument("paths", nargs=-1, required=True, metavar="PATH...")
_anonymize = click.option("--anonymize", is_flag=True, help="Leave out what could identify the author.")
_since = click.option(
    "--since",
    type=_PATH,
    metavar="REPORT",
    help="Say what has changed since this site, file or summary.json.",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            # As a shell reports Ctrl-C. Click's own 1 would pass for a finding or a skipped log.
            sys.exit(130)


@click.group(cls=_Commands, context_settings={"show_default": True})
@click.version_option(package_name="runcard", message="runcard %(version)s")
def app() -> None:
    """Reports on training runs that say what happened, with the evidence."""


@app.command(epilog=_ABOUT_PATHS)
@_paths
@click.option("-o", "--out", type=_PATH, default="site", help="A folder, or one file if it ends in .html.")
@click.option("--title", help="The report's title.")
@_anonymize
@_since
@click.option("--watch", is_flag=True, help="Rebuild whenever a log changes.")
@click.option("--strict", is_flag=True, help="Exit with 1 if a log was skipped.")
def build(
    paths: Sequence[str],
    out: Path,
    title: str | None,
    anonymize: bool,
    since: Path | None,
    watch: bool,
    strict: bool,
) -> None:
    """Write the report."""
    from runcard import delivery
    from runcard.pipeline import Job
    from runcard.watch import changes

    earlier = _earlier(since)
    job = Job(_roots(paths), title, anonymize, _progress)

    def build_once() -> "Report":
        report = delivery.build(job, out, earlier)
        _finish(report, "Report on", delivery.front_page(out))
        return report

    if not watch:
        sys.exit(int(bool(build_once().skipped) and strict))
    click.echo("Watching for changes. Ctrl-C stops.", err=True)
    with suppress(KeyboardInterrupt):
        for _ in changes(job.roots):
            try:
                started = time.monotonic()
                build_once()
                _complain(f"Built in {time.monotonic() - started:.2f} s")
            except RuncardError as error:
                _complain(f"error: {error}")


@app.command(epilog=_ABOUT_PATHS)
@_paths
@click.option("-o", "--out", type=_PATH, default="export", help="The folder to write.")
@click.option(
    "--width",
    type=click.Choice(["column", "full"]),
    default="column",
    help="Of figures: 3.25 or 6.75 inches.",
)
@_anonymize
def export(paths: Sequence[str], out: Path, width: str, anonymize: bool) -> None:
    """Write figures, tables, LaTeX macros and the data for a paper."""
    from runcard import delivery
    from runcard.pipeline import Job

    job = Job(_roots(paths), anonymize=anonymize, progress=_progress)
    _finish(delivery.export(job, out, width), "Exports of", out)


@app.command(epilog="DIR is the runs folder, by default the current one.")
@click.argument("folder", type=_PATH, default=".", metavar="[DIR]")
@click.option(
    "--pages", is_flag=True, help="Write a GitHub Pages workflow instead, and keep private files out of git."
)
@click.option("--source", metavar="GIT-URL", help="Where the workflow installs runcard from.")
def init(folder: Path, pages: bool, source: str | None) -> None:
    """Write a runcard.toml and a report.md that fit the runs. Overwrites nothing of yours."""
    from runcard import pipeline
    from runcard.pipeline import Job
    from runcard.present import starters

    if not folder.is_dir():
        raise RuncardError(f"{folder} is not a folder.")
    if pages:
        _prepare_repository(folder, source)
    else:
        _write_new(starters.starter_files(folder, pipeline.examine(Job([folder], progress=_progress))))


@app.command(epilog=_ABOUT_PATHS)
@_paths
@click.option(
    "-o", "--out", type=_PATH, required=True, metavar="DIR", help="The folder to write, or to add to."
)
def keep(paths: Sequence[str], out: Path) -> None:
    """Write a small copy of the runs that is fit to commit, and outlasts a cleanup."""
    from runcard.history import keeping
    from runcard.pipeline import Job

    kept = keeping.keep(Job(_roots(paths), progress=_progress), out)
    for warning in (*kept.warnings, *kept.shortfalls):
        _complain(f"warning: {warning}")
    _finish(kept.report, "Kept", out)
    sys.exit(int(bool(kept.shortfalls)))


@app.command(epilog=_ABOUT_PATHS)
@_paths
@click.option("--json", "as_json", is_flag=True, help="Print summary.json.")
@click.option("--markdown", is_flag=True, help="Print a short report, for a pull request or a program.")
@_since
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning", "regression", "incomplete", "never"], case_sensitive=False),
    multiple=True,
    help="Exit with 1 on a finding this grave, a result clearly worse than the baseline, or a run that "
    "crashed or stopped early. May be repeated.",
)
def check(
    paths: Sequence[str], as_json: bool, markdown: bool, since: Path | None, fail_on: Sequence[str]
) -> None:
    """Say what happened in each run, without writing a report."""
    from runcard import delivery, pipeline
    from runcard.pipeline import Job
    from runcard.present.changes import changes_text, with_changes
    from runcard.present.pages.document import summary_json
    from runcard.present.pages.terminal import terminal_text

    if as_json and markdown:
        raise RuncardError("Give --json or --markdown, not both.")
    earlier = _earlier(since)
    report = pipeline.examine(Job(_roots(paths), progress=_progress))
    changes = delivery.changes(report, earlier)
    _warn(report)
    if as_json:
        click.echo(with_changes(summary_json(report), changes), nl=False)
    elif markdown:
        from runcard.present.brief import brief_markdown

        click.echo(brief_markdown(report, changes), nl=False)
    else:
        click.echo(terminal_text(report, _text_width()), nl=False)
        if changes:
            click.echo("\n" + changes_text(changes, _text_width()))
    if _fails(report, fail_on):
        sys.exit(1)


@app.command(epilog=_ABOUT_PATHS)
@_paths
@click.option("--json", "as_json", is_flag=True, help="Print all of it, for a script.")
def inspect(paths: Sequence[str], as_json: bool) -> None:
    """Show how the project was understood, and the settings that would correct it."""
    from runcard import pipeline
    from runcard.pipeline import Job
    from runcard.present.pages.inspection import inspection_json, inspection_text
    from runcard.present.publishing import publishable_understanding

    found = publishable_understanding(pipeline.understand(Job(_roots(paths), progress=_progress)))
    for item in found.withheld:
        _complain(f"left out: {item.source}: {item.reason}")
    click.echo(inspection_json(found) if as_json else inspection_text(found, _text_width()), nl=False)


@app.command()
@click.argument("finding_id", metavar="FINDING-ID")
def explain(finding_id: str) -> None:
    """Say what a finding means, and what to try."""
    from runcard.diagnose import explain

    click.echo(explain.explain(finding_id), nl=False)


def _earlier(path: Path | None) -> "ReportState | None":
    from runcard.read.earlier_report import read_earlier

    return read_earlier(path) if path else None


def _fails(report: "Report", fail_on: Sequence[str]) -> bool:
    from runcard.compare import gates
    from runcard.compare.outlook.alike import narrowed_to_baselines
    from runcard.diagnose.rule import Severity

    causes = gates.incomplete_runs(report) if "incomplete" in fail_on else []
    if "regression" in fail_on:
        causes += gates.regressions(narrowed_to_baselines(report))
        if not gates.has_baseline(report):
            _complain("warning: No regression can be found without a baseline. Name one in runcard.toml.")
    for cause in causes:
        _complain(f"failed: {cause}.")
    return bool(causes) or any(report.shows(Severity(level)) for level in fail_on if level in list(Severity))


def _text_width() -> int:
    return min(shutil.get_terminal_size().columns, 110)


def _prepare_repository(folder: Path, source: str | None) -> None:
    from runcard.hosting.preparing import history_folder, prepare_repository, workflow_warnings
    from runcard.present import starters

    top = starters.repository_top(folder)
    history = history_folder(top)
    workflow = starters.workflow_file(folder, source, history.name)
    prepared = prepare_repository(top, folder, history)
    for path in prepared.written:
        click.echo(printable(f"Wrote {os.path.relpath(path)}"))
    _write_new(workflow)
    for warning in (*prepared.warnings, *workflow_warnings(top, history)):
        _complain(f"warning: {warning}")


def _write_new(files: dict[Path, str]) -> None:
    from runcard import output

    for path, text in files.items():
        click.echo(f"Wrote {path}" if output.write_new(path, text) else f"Kept {path}, which exists")


def _progress(items: Iterable[T], total: int, stage: str) -> Iterable[T]:
    if total < 10 or not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, f"{stage} runs", total, console=Console(stderr=True), transient=True)


def _roots(paths: Sequence[str]) -> list[Path]:
    from runcard.scan.remote import is_remote, local_roots

    context = click.get_current_context()
    if context.params.get("watch") and any(map(is_remote, paths)):
        raise RuncardError("--watch needs folders on this machine, not URLs or archives.")
    return context.with_resource(local_roots(paths, lambda warning: _complain(f"warning: {warning}")))


def _finish(report: "Report", what: str, where: Path) -> None:
    _warn(report)
    count = len(report.results)
    read = [f"{count} {plural('run', count)}"] if count else []
    if files := len(report.benchmarks.shown_sources):
        read.append(f"{files} {plural('file', files)} of scores")
    click.echo(f"{what} {listed(read) or '0 runs'}: {where}")


def _warn(report: "Report") -> None:
    from runcard.present.pages.terminal import warning_lines

    for line in warning_lines(report):
        _complain(f"warning: {line}")
    for item in report.skipped:
        _complain(f"skipped: {item.source}: {item.reason}")
    for item in report.withheld:
        _complain(f"left out: {item.source}: {item.reason}")


def _complain(message: str) -> None:
    # If this stream is full too, the exit status must do.
    with suppress(OSError):
        click.echo(printable(message), err=True)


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
