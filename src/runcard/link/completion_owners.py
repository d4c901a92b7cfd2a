"""Which log each file of completions is read with. `completion_decisions.py` later says why."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from runcard.link.completion_clues import Logs, candidates_for, file_sets, key_of
from runcard.link.policy import decide
from runcard.model.decision import Question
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
