"""Every `[files]` entry of `runcard.toml` must do something."""

import os
from collections.abc import Sequence
from dataclasses import replace

from runcard.common.errors import RuncardError, suggest
from runcard.config.settings import FileRule, Settings, require_match, settings_error
from runcard.link.scores.tying import evaluations_of, names_to_ignore
from runcard.link.sources.evaluation_jobs import without_evaluation_jobs
from runcard.link.sources.found import Found
from runcard.link.sources.inputs import files_of_result, files_of_source
from runcard.link.sources.score_files import files_of_scores
from runcard.model.project import Project
from runcard.model.run import Run
from runcard.model.score import Score
from runcard.names.identifiers import distinct
from runcard.read.source import relative
from runcard.scan.content import Nothing


def require_effects(found: Found, project: Project, settings: Settings) -> None:
    """Raises an error for the first entry that matches no file, or is not followed."""
    folders = [scan for scan in found.scans.values() if not scan.named]
    for rule in settings.files:
        files = {
            relative(scan.folder / inside, scan.folder): content
            for scan in folders
            for inside, content in scan.files.items()
            if content.rule == rule
        }
        if not files:
            require_match(rule.pattern, [inside for scan in folders for inside in scan.files], "file")
            raise _no_effect(rule, "later patterns match all of its files")
        if rule.holds:
            _require_read(rule, list(files), project)
        elif not any(content.why_nothing is Nothing.DECLARED for content in files.values()):
            raise _no_effect(rule, f"{min(files)} is not taken for a log, scores, completions or a config")
    if any(not rule.holds for rule in settings.files):
        _require_unread(found, settings)


def require_ignored(
    found: Found, scores: Sequence[Score], logged: Sequence[Run], project: Project, settings: Settings
) -> None:
    """Each pattern of `[benchmarks] ignore` must match a file, a model or a benchmark."""
    if not settings.scores.ignored:
        return
    everything = replace(settings.for_linking().scores, ignored=())
    files = files_of_scores(found, list(found.scans), everything)
    names = {relative(file.path, file.root) for file in files}
    runs = [measured.run for measured in project.runs.values()]
    _, with_jobs, _ = without_evaluation_jobs(logged, scores)
    for scored in evaluations_of(with_jobs, runs, everything):
        names |= names_to_ignore(scored)
    for pattern in settings.scores.ignored:
        require_match(pattern, sorted(names - {""}), "file of scores, model or benchmark")


def _require_read(rule: FileRule, files: Sequence[str], project: Project) -> None:
    causes = {item.source: item.reason for item in project.skipped}
    if all(file in causes for file in files):
        raise _no_effect(rule, f"{files[0]} is not used ({causes[files[0]]})")
    if rule.run is None:
        return
    if rule.run not in project.runs:
        raise settings_error(f"there is no run '{rule.run}'. {suggest(rule.run, project.runs)}")
    has_namesake = distinct([rule.run, rule.run])[1] in project.runs
    if has_namesake or project.runs[rule.run].run.completions is None:
        raise _no_effect(rule, f"'{rule.run}' must be the only run of its name, and lie under the same path")


def _require_unread(found: Found, settings: Settings) -> None:
    """Some files are opened along with another, whatever they are classified as."""
    opened = [file for source in found.sources for file in files_of_source(source)]
    for result in files_of_scores(found, list(found.scans), settings.scores):
        opened += files_of_result(result)
    places = set(map(os.path.abspath, opened))
    for scan in found.scans.values():
        for inside, content in scan.files.items():
            rule = content.rule
            if rule and not rule.holds and os.path.normpath(scan.folder.absolute() / inside) in places:
                raise _no_effect(rule, f"{inside} is read as part of a run or a result")


def _no_effect(rule: FileRule, why: str) -> RuncardError:
    return settings_error(f'[files."{rule.pattern}"] has no effect: {why}.')
