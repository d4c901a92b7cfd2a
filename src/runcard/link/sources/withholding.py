"""Keep out of a report what may be no result at all: data sets, and private files that only look like one."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from runcard.model.run import Run, Skipped, Unused
from runcard.names.metrics import role_of
from runcard.names.metrics.roles import Role
from runcard.read.completions import names
from runcard.read.completions.kinds import is_data_set, is_from_trainer
from runcard.read.configs.sidecars import NOTES_FILE
from runcard.read.file_names import plain_suffix
from runcard.read.files import LINK_OUT, links_out, stamp
from runcard.read.logs.recognising import TABLE_SUFFIXES
from runcard.read.scores.recognising import Candidate, Holds
from runcard.read.source import Source
from runcard.scan.content import Content
from runcard.scan.gitignore import IgnoreRules, is_top_of_repository

_IGNORED = "git ignores it, and it is tied to no run"
_DATA_SET = "it has prompts and answers but no reward and no log, so it is taken for a data set"
_NAME_IT = "to read it, name it on the command line"
_OF_TRAINING = (Role.LOSS, Role.LEARNING_RATE, Role.GRAD_NORM, Role.KL, Role.ENTROPY)


class Withheld(Skipped):
    """A file that is left out because it may be private. Even its name is only for the terminal."""


def withheld(source: str, why: str = _IGNORED) -> Withheld:
    """With how to have it read."""
    return Withheld(source, f"{why}; {_NAME_IT}")


def sources_to_read(
    sources: Sequence[Source], files: Mapping[Path, Content], root: Path
) -> tuple[list[Source], list[Skipped]]:
    """Without the completions and notes that may be private, and with the doubtful logs marked."""
    rules = IgnoreRules(root)
    kept: list[Source] = []
    left_out: list[Skipped] = []
    for source in sources:
        refusals = {file: _refusal(file, files[file], source, rules) for file in source.completions}
        refused = {file: item for file, item in refusals.items() if item}
        left_out += refused.values()
        source = replace(
            source,
            completions=tuple(file for file in source.completions if file not in refused),
            is_doubtful=_is_ignored_guess(source, files, rules),
            linked_out=any(links_out(log.path, root) for log in source.logs),
        )
        if not source.logs and not source.completions:
            continue
        if _has_projects_notes(source, rules):
            source = replace(source, takes_notes=False)
            left_out.append(Withheld(NOTES_FILE, "it is taken for the repository's own, and not a run's"))
        kept.append(source)
    return kept, left_out


def with_doubts_marked(
    scores: Sequence[Candidate], sources: Sequence[Source], files: Mapping[Path, Content], root: Path
) -> list[Candidate]:
    """Whether a file of scores is tied to a run by what it says is only known once the runs are."""
    rules = IgnoreRules(root)
    run_folders = {source.folder for source in sources if source.logs} - {root}
    marked = []
    for file in scores:
        is_guessed = file.holds is not Holds.TOOLS_RESULT and not files[file.path].rule
        is_log = files[file.path].may_print_scores and files[file.path].log
        if is_guessed and not is_log and run_folders.isdisjoint(file.path.parents):
            # Git ignores console output as a rule, which says nothing of what it holds.
            if plain_suffix(file.path.name) in TABLE_SUFFIXES and rules.ignores(file.path):
                file = replace(file, doubt=_IGNORED)
            elif links_out(file.path, root):
                file = replace(file, doubt=f"{LINK_OUT}, and is tied to no run")
        marked.append(file)
    return marked


def without_doubtful(
    source: Source, runs: list[Run], skipped: list[Skipped]
) -> tuple[list[Run], list[Skipped]]:
    """What was read of a doubtful source. Any table may have a `step` and a `score`, beside names or text."""
    skipped = [withheld(item.source) if isinstance(item, Unused) else item for item in skipped]
    has_text = any(run.in_table or run.completions for run in runs)
    if has_text and not any(map(_shows_training, runs)):
        return [], [withheld(source.relative(log.path)) for log in source.logs]
    return runs, skipped


def _shows_training(run: Run) -> bool:
    if run.epochs is not None or run.step_name == "Epoch":
        return True
    return any("reward" in key.lower() or role_of(key) in _OF_TRAINING for key in run.series)


def _is_ignored_guess(source: Source, files: Mapping[Path, Content], rules: IgnoreRules) -> bool:
    for log in source.logs:
        content = files.get(log.path, Content())
        is_trainers = content.completions and is_from_trainer(log.path, content.completions)
        if log.is_well_known or content.rule or is_trainers:
            return False
        if log.path.suffix.lower() not in TABLE_SUFFIXES or not rules.ignores(log.path):
            return False
    return bool(source.logs)


def _refusal(file: Path, content: Content, source: Source, rules: IgnoreRules) -> Skipped | None:
    """Why a file of completions is not read, if so."""
    if links_out(file, source.root) and not _is_linked_with_log(file, source):
        return withheld(source.relative(file), LINK_OUT)
    seen = content.completions
    if seen is None or content.rule or is_from_trainer(file, seen) or _is_tied(file, source):
        return None
    if rules.ignores(file):
        return withheld(source.relative(file))
    # Beside a log at the top, only a folder of data says that it is not that run's.
    lies_apart = not source.logs or "data" in file.relative_to(source.root).parts
    if lies_apart and is_data_set(seen):
        return Unused(source.relative(file), _DATA_SET)
    return None


def _is_tied(file: Path, source: Source) -> bool:
    """By more than lying somewhere in a project that has one run."""
    if not source.logs:
        return False
    paths = [log.path for log in source.logs]
    if file in paths or names.speaks_of_completions(file):
        return True
    label, labels = names.label_of_file(file), {names.label(part) for part in Path(source.name).parts}
    if label and label in labels:
        return True
    folders = {source.folder, *(path.parent for path in paths)}
    if not label and file.parent in folders:
        return True
    home = names.way_home(file.parent, source.root)[-1]
    return home != source.root or file.parent in folders - {source.root}


def _is_linked_with_log(file: Path, source: Source) -> bool:
    """As in the Hub's cache, where every file of a run is a link into one folder."""
    target = Path(os.path.realpath(file))
    linked_logs = (log.path for log in source.logs if log.path.is_symlink() and log.path != file)
    return any(target.is_relative_to(Path(os.path.realpath(log)).parent) for log in linked_logs)


def _has_projects_notes(source: Source, rules: IgnoreRules) -> bool:
    """A run whose files lie in `outputs/` or the like has the folder above for its own."""
    root = source.root
    if source.folder != root or not is_top_of_repository(root) or not stamp(root / NOTES_FILE):
        return False
    return rules.ignores(root / NOTES_FILE) or all(log.path.parent != root for log in source.logs)
