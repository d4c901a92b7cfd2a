"""Models that would share a name, though the files show them to be different, and the reverse."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from runcard.link.scores.names import telling_places
from runcard.link.scores.runs import RunIndex
from runcard.model.evaluation import Evaluation
from runcard.model.score import Score
from runcard.names.models import is_published
from runcard.names.name import parse, without_step
from runcard.names.paths import parts_in, without_home

# The parts of a name or path, with the words that tell most models apart and those that seldom do.
Spelling = tuple[str, ...]
_BETWEEN_WORDS = re.compile(r"(?<=[^\W_])[\s_+-]+(?=[^\W_])")


def spelling_of(score: Score) -> Spelling:
    """Its name as it is written, less any step. Of a file's name, only a word like `final` is kept."""
    written = score.subject.label or score.subject.model
    if not written:
        stem = parse(PurePosixPath(score.source).stem)
        return (stem.text,) if stem.is_final and stem.label else ()
    parts = [part for part in parts_in(without_home(written)) if parse(part).label]
    return tuple(without_step(part).strip("-_ ") for part in parts)


def spelled_apart(spellings: Sequence[Spelling]) -> dict[Spelling, str]:
    """The shortest end of each that tells it from the others. Empty if all may be one path."""
    longest = max(spellings, key=len)
    for length in range(1, len(longest) + 1):
        ends = {spelling: "/".join(spelling[-length:]) for spelling in spellings}
        whole = {end.lower() for spelling, end in ends.items() if len(spelling) >= length}
        if len(whole) > 1:
            return ends
    return {}


def told_apart(evaluations: Sequence[Evaluation], runs: RunIndex) -> list[Evaluation]:
    """One name stands for several models if it has different scores, or lies in several experiments."""
    renamed = _renamed(list(evaluations), _by_spelling)
    # One file has one place, whichever of its benchmarks it is called after.
    examples = {scored.score.source: scored.score for scored in evaluations}
    of_file = {source: telling_places(score) for source, score in examples.items()}
    renamed = _renamed(renamed, lambda namesakes: _by_place(namesakes, of_file))
    renamed = _renamed(renamed, _by_file_name)
    return _renamed(_spelled_alike(renamed), lambda namesakes: _by_experiment(namesakes, runs))


def _spelled_alike(evaluations: list[Evaluation]) -> list[Evaluation]:
    """`SFT+DPO` and `sft_dpo` are one model, if one repeats a score of the other and none differs."""
    by_words = defaultdict(list)
    for scored in evaluations:
        if scored.run is None and not scored.is_named:
            by_words[_BETWEEN_WORDS.sub(" ", scored.model).lower()].append(scored)
    names: dict[Evaluation, str] = {}
    for alike in by_words.values():
        results = defaultdict(set)
        for scored in alike:
            results[scored.model].add((scored.score.benchmark, scored.score.metric, scored.score.value))
        if len(results) > 1 and set.intersection(*results.values()) and not disagree(alike):
            names |= dict.fromkeys(alike, alike[0].model)
    return [replace(scored, model=names[scored]) if scored in names else scored for scored in evaluations]


def disagree(evaluations: Sequence[Evaluation]) -> bool:
    """Whether any two give different values for the very same thing."""
    values: dict[Hashable, set[float]] = defaultdict(set)
    for scored in evaluations:
        score = scored.score
        measured = (score.benchmark, score.metric, frozenset(score.protocol.items()))
        values[measured, scored.step, scored.is_picked].add(score.value)
    return any(len(seen) > 1 for seen in values.values())


def _renamed(
    evaluations: list[Evaluation], rename: Callable[[list[Evaluation]], dict[Evaluation, str]]
) -> list[Evaluation]:
    by_name = defaultdict(list)
    for scored in evaluations:
        if scored.run is None and not scored.is_named:
            by_name[scored.model].append(scored)
    names: dict[Evaluation, str] = {}
    for namesakes in by_name.values():
        names |= rename(namesakes)
    return [replace(scored, model=names[scored]) if names.get(scored) else scored for scored in evaluations]


def _by_spelling(namesakes: list[Evaluation]) -> dict[Evaluation, str]:
    """As `orgA/x` and `orgB/x`, or `ours` and `ours_final`."""
    stated = [scored for scored in namesakes if scored.score.subject.label or scored.score.subject.model]
    if not disagree(stated):
        return {}
    spellings = {scored: spelling_of(scored.score) for scored in stated}
    ends = spelled_apart(list(spellings.values()))
    return {scored: ends.get(spelling, "") for scored, spelling in spellings.items()}


def _by_place(namesakes: list[Evaluation], of_file: Mapping[str, list[str]]) -> dict[Evaluation, str]:
    """By the place alone, unless other models lie there too."""
    if not disagree(namesakes) or _are_same_weights(namesakes):
        return {}
    places = {scored.score.source: of_file[scored.score.source] for scored in namesakes}
    shared = set.intersection(*map(set, places.values()))
    of_others = [set(parts) for source, parts in of_file.items() if source not in places]
    names = {}
    for scored in namesakes:
        if differing := [part for part in places[scored.score.source] if part not in shared]:
            has_neighbours = bool(scored.row) or any(other.issuperset(differing) for other in of_others)
            names[scored] = "/".join([*differing, scored.model] if has_neighbours else differing)
    return _joined_across_tests(names)


def _joined_across_tests(names: dict[Evaluation, str]) -> dict[Evaluation, str]:
    """Where each version overwrote one path, `maths_v2.json` and `code_v2.json` are of one model."""
    paths = {scored.score.subject.model for scored in names}
    if len(paths) != 1 or "" in paths:
        return names
    measured = defaultdict(set)
    for scored, name in names.items():
        measured[name].add((scored.score.benchmark, scored.score.metric))
    by_test = defaultdict(list)
    for name, measures in measured.items():
        by_test[frozenset(measures)].append(name)
    first_name: dict[frozenset[str], str] = {}
    joined: dict[str, str] = {}
    for test, alike in by_test.items():
        shared = set.intersection(*(set(parse(name).words) for name in alike))
        versions = {frozenset(parse(name).words) - shared: name for name in alike}
        first_name = first_name or versions
        is_another_test = test.isdisjoint(next(iter(by_test)))
        if is_another_test and len(versions) == len(alike) > 1 and versions.keys() <= first_name.keys():
            joined |= {name: first_name[version] for version, name in versions.items()}
    return {scored: joined.get(name, name) for scored, name in names.items()}


def _are_same_weights(namesakes: list[Evaluation]) -> bool:
    """They give one path of the project's own, and differ only where their items do."""
    path, *others = {scored.score.subject.model for scored in namesakes}
    if others or "/" not in path or is_published(path) or not all(scored.score.n for scored in namesakes):
        return False
    by_count = defaultdict(list)
    for scored in namesakes:
        by_count[scored.score.n].append(scored)
    return not any(map(disagree, by_count.values()))


def _by_file_name(namesakes: list[Evaluation]) -> dict[Evaluation, str]:
    """As `ours.json` and `ours_final.json`."""
    if not disagree(namesakes):
        return {}
    nameless = [
        scored for scored in namesakes if not scored.score.subject.label and not scored.score.subject.model
    ]
    return {scored: f"{scored.model}_final" for scored in nameless if spelling_of(scored.score)}


def _by_experiment(namesakes: list[Evaluation], runs: RunIndex) -> dict[Evaluation, str]:
    """A published model is the same wherever it was measured."""
    folders = {scored: runs.experiment_around(scored.score.source) for scored in namesakes}
    if len(set(folders.values()) - {None}) < 2 or is_published(namesakes[0].model):
        return {}
    return {scored: f"{folder}/{scored.model}" for scored, folder in folders.items() if folder}
