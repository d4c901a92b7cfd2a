"""Which run each file of completions belongs to: first to read it with that run's logs, then to say why."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from runcard.link.completion_clues import FileSet, Logs, candidates_for, file_sets, key_of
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


def completion_decisions(
    run_of: Mapping[Source, str], unused: Collection[str]
) -> dict[str, list[Decision]]:
    """By the name of the run that has the completions. `run_of` has each source's own run.

    Completions that no log claims are a run of their own, and their decision stays open.
    """
    decisions = defaultdict(list)
    for root in dict.fromkeys(source.root for source in run_of):
        sources = [source for source in run_of if source.root == root]
        logs = Logs([source for source in sources if source.logs], root)
        for source in sources if logs.by_key else ():
            for alike in file_sets(source.completions):
                if any(source.relative(file) in unused for file in alike.files):
                    continue
                decision = decide(Question.OWNER, _subject(alike, source), candidates_for(alike, logs))
                decisions[run_of[source]].append(decision.renamed(lambda key: run_of[logs.by_key[key]]))
    return decisions


def _subject(alike: FileSet, source: Source) -> str:
    paths = [source.relative(file) for file in alike.files]
    if len(paths) == 1:
        return file_subject(paths[0])
    return file_subject(os.path.commonprefix(paths).rstrip("0123456789") + "*")
