"""The decisions on whose some completions are, by the names that the runs have in the end."""

import os
import string
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path, PurePath

from runcard.config.settings import FileKind
from runcard.link.completion_clues import FileSet, Logs, candidates_for, file_sets
from runcard.link.policy import DECLARED, decide
from runcard.link.sources.found import Found
from runcard.link.subjects import file_pattern, file_subject
from runcard.model.decision import Decision, Fix, Question
from runcard.model.run import Run
from runcard.names.identifiers import matches
from runcard.read.source import relative
from runcard.scan.folders import Scan


def completion_decisions(
    found: Found, runs_by_source: Sequence[Sequence[Run]], name_of: Mapping[Run, str], unused: Collection[str]
) -> dict[str, list[Decision]]:
    """By the name of the run that has the completions. `unused` are the files that gave nothing.

    Completions that no log claims are a run of their own, and their decision stays open.
    """
    decisions: dict[str, list[Decision]] = defaultdict(list)
    for scan in found.scans.values():
        firsts = {
            source: runs[0]
            for source, runs in zip(found.sources, runs_by_source)
            if runs and source.root == scan.folder
        }
        logs = Logs([source for source in firsts if source.logs], scan.folder)
        owners = _Owners(scan, logs, {key: firsts[source] for key, source in logs.by_key.items()}, name_of)
        files_by_run: dict[str, list[Path]] = defaultdict(list)
        for source, run in firsts.items():
            files_by_run[name_of[run]] += source.completions if run.completions else ()
        for given in dict.fromkeys(given for source in firsts for given in source.given):
            files_by_run[given.run].append(given.path)
        for name, files in files_by_run.items():
            decisions[name] += owners.decisions(files, unused)
    return decisions


class _Owners:
    def __init__(self, scan: Scan, logs: Logs, runs: Mapping[str, Run], name_of: Mapping[Run, str]) -> None:
        self._scan, self._logs = scan, logs
        self._names = {key: name_of[run] for key, run in runs.items()}
        # `runcard.toml` finds a run by the name that its own log gives it.
        self._nameable = {name for run, name in name_of.items() if run.name == name}

    def decisions(self, files: Sequence[Path], unused: Collection[str]) -> Iterator[Decision]:
        for alike in file_sets(files):
            paths = [relative(file, self._scan.folder) for file in alike.files]
            if self._names and not any(path in unused for path in paths):
                yield self._decision(alike, paths)

    def _decision(self, alike: FileSet, paths: list[str]) -> Decision:
        candidates = {self._names[key]: clues for key, clues in candidates_for(alike, self._logs).items()}
        content = self._scan.files.get(paths[0])
        if content and content.rule and content.rule.run:
            candidates.setdefault(content.rule.run, []).append(DECLARED)
        holds = content.holds if content else []
        subject = paths[0] if len(paths) == 1 else f"{_shared_start(paths)}*{PurePath(paths[0]).suffix}"

        def fix(run: str) -> Fix | None:
            # `[files]` is only for folders, and not for a file that is named on the command line.
            if run not in self._nameable or self._scan.named or not holds:
                return None
            entry = {"run": run} if holds == [FileKind.COMPLETIONS] else {"holds": holds, "run": run}
            return {"files": dict.fromkeys(self._patterns(paths), entry)}

        return decide(Question.OWNER, file_subject(subject), candidates, fix)

    def _patterns(self, paths: list[str]) -> list[str]:
        """One for them all, such as `rollouts/[0-9]*.jsonl`, unless it would take in another file."""
        start = _shared_start(paths)
        pattern = f"{file_pattern(start)}[0-9]*{PurePath(paths[0]).suffix}"
        matched = {path for path in self._scan.files if path.startswith(start) and matches(path, pattern)}
        return [pattern] if len(paths) > 1 and matched == set(paths) else list(map(file_pattern, paths))


def _shared_start(paths: list[str]) -> str:
    """Up to the number in which they differ."""
    return os.path.commonprefix(paths).rstrip(string.digits)  # noqa: RUF071
