"""Read the files of one source into runs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from glob import escape
from pathlib import Path

from runcard.common.errors import cause
from runcard.common.wording import printable
from runcard.link.configs import with_files_beside
from runcard.link.policy import decide
from runcard.link.runs.attaching import run_of_completions, with_completions
from runcard.link.runs.merging import Reading, alike_readings, merged
from runcard.link.runs.policy_loss import with_kind_of_loss
from runcard.link.sources.no_results import NoResults
from runcard.link.sources.withholding import without_doubtful
from runcard.link.subjects import file_subject
from runcard.model.decision import Clue, Decision, Question, Strength
from runcard.model.notice import Code
from runcard.model.run import Run, Skipped, Status, Unused, warned
from runcard.names.metrics.spelling import closing_keys
from runcard.names.paths import last_name, telling_parts
from runcard.read.configs.sidecars import with_sidecars
from runcard.read.console.errors import error_kind
from runcard.read.logs import FORMATS
from runcard.read.logs.checkpoints import checkpoint_step
from runcard.read.logs.format import FalseStart, Format, NothingLogged, Readings, read_each
from runcard.read.logs.recognising import as_run_folder
from runcard.read.rows.result_tables import NoCurves
from runcard.read.rows.trainings import is_finished
from runcard.read.source import Source

# What a scheduler or a shell calls the output of a job.
_JOB = re.compile(r"(slurm|job|nohup|stdout|stderr)?[-_.\d]*", re.IGNORECASE)
_IN_ITS_FOLDER = Clue("in-its-folder", Strength.PLACED, "it is in the run's folder, and their values agree")
_LATE_ERROR = Code("late-error", "Training had finished when the log showed an error ({kind}).")


def read_source(source: Source) -> tuple[list[Run], list[Skipped]]:
    """The source's own run comes first, if it has one."""
    runs, skipped = _read_files(source)
    if source.is_doubtful:
        runs, skipped = without_doubtful(source, runs, skipped)
    # One config is not that of each run in a table.
    if source.configs and sum(not run.training for run in runs) == 1:
        runs = [run if run.training else with_files_beside(run, source) for run in runs]
    if len(runs) == 1 and runs[0].name == source.name and (of_tracker := as_run_folder(source.place)):
        settings = {key: value for config in runs[0].configs for key, value in config.facts.items()}
        name = printable(of_tracker.name_of(source.place, settings))
        runs = [replace(runs[0], name=name or source.name)]
    return runs, skipped


def _read_files(source: Source) -> tuple[list[Run], list[Skipped]]:
    failures: dict[Path, Exception] = {}
    # A file of one run may be another view of the source's own run. A file of several never is.
    views: list[Reading] = []
    guests: list[Reading] = []
    for known in FORMATS:
        readings = _read(known, [log.path for log in source.logs if log.format == known])
        failures |= readings.failures
        for path, found in readings.runs.items():
            is_of_one_run = sum(not run.training for run in found) == 1
            marked = [replace(run, incidental=known.incidental, log_format=known.title) for run in found]
            (views if is_of_one_run else guests).extend(Reading(path, known, run) for run in marked)
    runs = _runs_of_views(views, source)
    for reading in guests:
        run = _guest_run(reading, source)
        if run.training:
            run = _further_training(reading, source, run.name)
        runs.append(_with_name_of_table(run, reading.path, source, has_own_run=bool(views)))
    if runs:
        failures = {path: error for path, error in failures.items() if not isinstance(error, NothingLogged)}
    if failures:
        # A stream with no rows is no loss if it was read along with the other.
        logs = {reading.path: reading.format for reading in views + guests}
        along = {file for path, known in logs.items() if known.companions for file in known.companions(path)}
        failures = {path: error for path, error in failures.items() if path not in along}
    skipped = [_skipped(source.relative(path), error) for path, error in failures.items()]
    runs = [with_kind_of_loss(_without_late_error(_without_earlier_closing(run))) for run in runs]
    if source.linked_out:
        runs = [replace(run, crash=error_kind(run.crash)) if run.crash else run for run in runs]
    if source.all_completions:
        runs, unused = _with_completions(runs, source, has_own_run=bool(views))
        skipped += unused
    return runs, skipped


def _with_completions(
    runs: list[Run], source: Source, *, has_own_run: bool
) -> tuple[list[Run], list[Skipped]]:
    if not runs:
        if not source.completions:
            return [], []
        run, skipped = run_of_completions(source)
        return [_with_sidecars(run, source)] if run else [], skipped
    completed, skipped = [], []
    if source.completions and not has_own_run:
        reason = "the log beside these completions holds several runs, and they may be of any"
        skipped.append(Unused(source.relative(source.completions[0]), reason))
    for run in runs:
        names = (run.name, f"{run.table_name}/{run.name}")
        files = [file.path for file in source.given if file.run in names]
        if has_own_run and run is runs[0]:
            files += source.completions
        if files:
            run, unused = with_completions(run, replace(source, completions=tuple(files)))
            skipped += unused
        completed.append(run)
    return completed, skipped


def _with_sidecars(run: Run, source: Source, first_folders: Sequence[Path] = ()) -> Run:
    folders = [*first_folders, *settings_folders(source)]
    return with_sidecars(run, folders, source.root, takes_top_notes=source.takes_notes)


def _skipped(file: str, error: Exception) -> Skipped:
    if isinstance(error, FalseStart):
        return NoResults(file, cause(error))
    return Unused(file, cause(error)) if isinstance(error, NoCurves) else Skipped(file, cause(error))


def settings_folders(source: Source) -> list[Path]:
    """The run's folder, and its newest checkpoint: the Trainer saves its arguments only there."""
    if source.folder is None:
        return []
    checkpoints = [log.path.parent for log in source.logs if checkpoint_step(log.path.parent) is not None]
    newest = sorted(checkpoints, key=lambda folder: checkpoint_step(folder) or 0)[-1:]
    return list(dict.fromkeys([source.folder, *newest]))


def _read(known: Format, paths: list[Path]) -> Readings:
    if known.read_together:
        return known.read_together(paths)
    return read_each(known.read, sorted(paths, key=str))


def _runs_of_views(views: list[Reading], source: Source) -> list[Run]:
    runs: list[Run] = []
    # By file: the name of the run that holds its longest training.
    names: dict[Path, str] = {}
    for alike in alike_readings(views):
        label = alike[0].run.name if alike[0].format.labels_trainings else ""
        reading = merged(list(map(_without_label, alike)))
        if reading.run.training:
            run = _further_training(reading, source, names.get(reading.path, source.name))
        else:
            run = _guest_run(reading, source) if runs else _own_run(reading, source)
        names |= {view.path: run.name for view in alike if not view.run.training}
        if label:
            log_name = run.split_from or run.name
            run = replace(run, name=f"{log_name}/{printable(label)}", split_from=log_name)
        if not reading.run.training:
            run = replace(run, decisions=tuple(_on_further_logs(alike, source, run.name)))
        runs.append(run)
    return runs


def _without_label(view: Reading) -> Reading:
    return replace(view, run=replace(view.run, name="")) if view.format.labels_trainings else view


def _on_further_logs(alike: list[Reading], source: Source, name: str) -> Iterator[Decision]:
    """A second log of one format may as well be another run's, unlike a console beside a trainer's log."""
    first, *others = alike
    loose = {log.path for log in source.logs if source.folder and not log.is_well_known}
    for view in others:
        label = source.name_of(view.path)
        if view.format == first.format and view.path in loose and label != name:
            subject = file_subject(source.relative(view.path))
            decision = decide(Question.RUN, subject, {name: [_IN_ITS_FOLDER]})
            yield replace(decision, fix={"runs": {escape(label): {"same_as": name}}})


def _own_run(reading: Reading, source: Source) -> Run:
    run, name = reading.run, source.name
    if source.folder is None or (reading.format.stores_name and reading.path.parent == source.folder):
        name = _stored_name(run) or _printed_name(run, name) or name
    if source.folder:
        beside = [reading.path.parent] if reading.format.settings_beside else []
        run = _with_sidecars(run, source, beside)
    return replace(run, name=name, source=source.relative(source.place))


def _further_training(reading: Reading, source: Source, longest: str) -> Run:
    """The longest training keeps the plain name, by which an author may know the log."""
    name = f"{longest} (training {reading.run.training})"
    # Files that are read as one do not tell which of them holds a training.
    is_one_of_many = sum(log.format == reading.format for log in source.logs) > 1
    is_pooled = is_one_of_many and reading.format.read_together and not reading.format.rotates
    place = source.folder if is_pooled and source.folder else reading.path
    return replace(reading.run, name=name, split_from=longest, source=source.relative(place))


def _without_earlier_closing(run: Run) -> Run:
    """The files of a launch that finished stay in the folder when the run is taken further."""
    if not run.is_recorded or run.status not in (Status.RUNNING, Status.CRASHED):
        return run
    outdated = closing_keys(run.totals)
    return replace(run, totals={key: value for key, value in run.totals.items() if key not in outdated})


def _without_late_error(run: Run) -> Run:
    """Its message could identify the author, so only the kind of error is kept."""
    if not run.crash or not is_finished(run):
        return run
    kind = error_kind(run.crash)
    return warned(replace(run, crash=""), _LATE_ERROR.notice(kind=kind))


def _guest_run(reading: Reading, source: Source) -> Run:
    name = _stored_name(reading.run) or source.name_of(reading.path)
    return replace(reading.run, name=name, source=source.relative(reading.path))


def _with_name_of_table(run: Run, path: Path, source: Source, *, has_own_run: bool) -> Run:
    """A format does not know what its file is called, and leaves a mark for it."""
    table = source.name_of(path) if has_own_run else source.name
    if run.table_name and source.folder and not has_own_run:
        run = _with_sidecars(run, source)
    return replace(run, table_name=run.table_name and table)


def _stored_name(run: Run) -> str:
    return printable(run.name).replace("\n", " ")


def _printed_name(run: Run, by_file: str) -> str:
    """The name that the job printed, if its file is only called after the job's number or `output`."""
    if not all(map(_JOB.fullmatch, telling_parts(by_file))):
        return ""
    printed = [config.facts.get("run_name") for config in run.configs if not config.file]
    return printable(last_name(str(next(filter(None, printed), ""))))
