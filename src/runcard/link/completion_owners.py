"""Which run each file of completions belongs to: first to read it with that run's logs, then to say why."""

import os
import string
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from runcard.link.completion_clues import Logs, candidates_for, file_sets, key_of
from runcard.link.policy import decide
from runcard.link.subjects import file_subject
from runcard.model.decision import Decision, Question
from runcard.read.source import Source


def with_completions_shared_out(
    sources: list[Source], files: Sequence[Path], root: Path, name_of: Callable[[Path], str]
) -> list[Source]:
    """Files that belong to none of `sources` make sources of their own, which `name_of` names."""
    if not files:
        return sources
    logs = Logs(sources, root)
    owned: dict[str, list[Path]] = defaultdict(list)
    ownerless: dict[Path, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for alike in file_sets(files):
        if owner := decide(Question.OWNER, "", candidates_for(alike, logs)).answer:
            owned[owner] += alike.files
        else:
            ownerless[logs.home_of(alike)][alike.label] += alike.files
    shared_out = [replace(source, completions=tuple(owned[key_of(source)])) for source in sources]
    for home, by_label in ownerless.items():
        for label, paths in by_label.items():
            if len(by_label) == 1 and home not in logs.by_folder:
                shared_out.append(Source(root, name_of(home), (), home, home, completions=tuple(paths)))
            else:
                name = name_of(home / (label or "completions"))
                shared_out.append(Source(root, name, (), paths[0], completions=tuple(paths)))
    return shared_out


def completion_decisions(run_of: Mapping[Source, str], unused: Collection[str]) -> dict[str, list[Decision]]:
    """By the name of the run that has the completions. `run_of` has each source's own run.

    Completions that no log claims are a run of their own, and their decision stays open.
    """
    decisions: dict[str, list[Decision]] = defaultdict(list)
    for root in dict.fromkeys(source.root for source in run_of):
        sources = [source for source in run_of if source.root == root]
        logs = Logs([source for source in sources if source.logs], root)
        names = {key: run_of[source] for key, source in logs.by_key.items()}
        for source in sources:
            for alike in file_sets(source.completions):
                paths = [source.relative(file) for file in alike.files]
                if names and not any(path in unused for path in paths):
                    candidates = {names[key]: clues for key, clues in candidates_for(alike, logs).items()}
                    decisions[run_of[source]].append(decide(Question.OWNER, _subject(paths), candidates))
    return decisions


def _subject(paths: list[str]) -> str:
    """Such as `rollouts/*.jsonl`."""
    if len(paths) == 1:
        return file_subject(paths[0])
    start = os.path.commonprefix(paths).rstrip(string.digits)  # noqa: RUF071
    return file_subject(f"{start}*{PurePath(paths[0]).suffix}")
