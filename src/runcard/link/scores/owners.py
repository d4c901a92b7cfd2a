"""Which run each row of scores is of. Where that is in doubt, none."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from runcard.common.errors import suggest
from runcard.config.settings import settings_error
from runcard.link.policy import DECLARED, Candidates, alternatives_of, decide, weight
from runcard.link.scores.declared import model_fix, row_pattern
from runcard.link.scores.names import name_by_place
from runcard.link.scores.namesakes import Spelling, spelled_apart, spelling_of
from runcard.link.scores.owner_clues import CONTESTED, COPY, owner_candidates
from runcard.link.scores.rows import Row
from runcard.link.scores.runs import RunIndex
from runcard.link.subjects import file_pattern, file_subject
from runcard.model.decision import NOBODY, Certainty, Clue, Decision, Fix, Question
from runcard.names.identifiers import matches
from runcard.names.models import is_published
from runcard.names.paths import parts_in
from runcard.names.training import Phase, phase_of
from runcard.read.scores.recognising import SUFFIXES

# Copies of a score may be rounded to so many decimals.
_DECIMALS = 4
_MOST_NEAR = 8


def owners_of(
    rows: Sequence[Row], index: RunIndex, declared: Mapping[Row, str], repeats: Sequence[tuple[Row, Row]]
) -> dict[Row, Decision]:
    """Empty if there are no runs. `declared` has a pattern for a run, or `NOBODY`."""
    candidates = {row: owner_candidates(row, index) for row in rows}
    for row, pattern in declared.items():
        candidates[row][pattern and _run_called(pattern, list(index.by_name))].append(DECLARED)
    if not index.by_name:
        return {}
    decisions = {row: _decided(row, candidates[row]) for row in rows}
    for row, run in (*_copies(decisions), *_repeating(decisions, repeats)):
        # The original has withstood whatever speaks against that run.
        support: list[Clue] = [clue for clue in candidates[row][run] if not clue.against]
        decisions[row] = _decided(row, {**candidates[row], run: [*support, COPY]})
    for row, run in _contested(decisions):
        decisions[row] = _decided(row, {**candidates[row], run: [*candidates[row][run], CONTESTED]})
    return _by_file({row: _with_alternatives(row, decision, index) for row, decision in decisions.items()})


def _decided(row: Row, candidates: Candidates) -> Decision:
    decision = decide(Question.OWNER, file_subject(row.source, row.title), candidates)
    return replace(decision, fix=_fix(row, decision))


def _fix(row: Row, decision: Decision, step: int | None = None) -> Fix:
    """With no candidate at all, that it is no run's."""
    run = next(iter(decision.rivals), NOBODY) if decision.answer is None else decision.answer
    return _tying(row, run, step)


def _with_alternatives(row: Row, decision: Decision, index: RunIndex) -> Decision:
    """Its rivals; and where nothing settles it, the runs that lie near it."""
    if decision.certainty in (Certainty.DECLARED, Certainty.STATED):
        return decision
    near = index.nearest(row.source)[:_MOST_NEAR] if decision.answer is None else []
    meant = next(iter(decision.rivals), NOBODY) if decision.answer is None else decision.answer
    others = [run for run in (*decision.rivals, *near, NOBODY) if run != meant]
    return replace(decision, alternatives=alternatives_of(others, lambda run: _tying(row, run)))


def _tying(row: Row, run: str, step: int | None = None) -> Fix:
    # The log or folder of an evaluation job is no file of scores.
    is_a_file_of_scores = row.scores[0].printed or PurePosixPath(row.source).suffix.lower() in SUFFIXES
    if row.title or step is not None or not is_a_file_of_scores:
        return model_fix(row_pattern(row.source, row.title, step), run=run)
    return {"benchmarks": {"files": {file_pattern(row.source): {"run": run}}}}


def _contested(decisions: Mapping[Row, Decision]) -> Iterator[tuple[Row, str]]:
    """Of models that differ in name and score, only the one that is called just like it is the run."""
    claims: dict[tuple[str, int | None, bool], list[Row]] = defaultdict(list)
    for row, decision in decisions.items():
        if decision.answer and not is_published(row.stated_name) and COPY not in decision.clues:
            claims[decision.answer, row.step, row.is_picked].append(row)
    for (run, _, _), rows in claims.items():
        for row in rows:
            is_exact = _claim(row)[-1] == parts_in(run)[-1] or phase_of(_claim(row)[-1]) is Phase.AFTER
            rivals = [other for other in rows if _are_different_models(row, other)]
            if rivals and not (is_exact and all(_claim(other)[-1:] != _claim(row)[-1:] for other in rivals)):
                yield row, run


def _claim(row: Row) -> Spelling:
    """A script may call every model that it measures "trained", so then its file's name counts."""
    if row.phase is Phase.AFTER and not row.title:
        return (name_by_place(row.scores[0]) or row.name,)
    return spelling_of(row.scores[0]) or (row.name,)


def _are_different_models(row: Row, other: Row) -> bool:
    """Only names of one kind can be told apart: two labels, two model paths, or two files."""
    kinds = [(bool(one.subject.label), bool(one.subject.model), one.phase) for one in (row, other)]
    if kinds[0] != kinds[1] or not spelled_apart([_claim(row), _claim(other)]):
        return False
    if row.subject.model and row.subject.model == other.subject.model and not row.phase:
        return False
    is_by_file = not row.stated_name and not row.phase
    if is_by_file and row.name != other.name:
        return False
    return any(
        ours.is_like(theirs) and ours.value != theirs.value for ours in row.scores for theirs in other.scores
    )


def _run_called(pattern: str, known: Sequence[str]) -> str:
    meant = [pattern] if pattern in known else [name for name in known if matches(name, pattern)]
    if not meant:
        raise settings_error(
            f"scores are tied to '{pattern}', which matches no run. {suggest(pattern, known)}"
        )
    if len(meant) > 1:
        raise settings_error(f"scores are tied to '{pattern}', which matches both {meant[0]} and {meant[1]}.")
    return meant[0]


def _copies(decisions: Mapping[Row, Decision]) -> Iterator[tuple[Row, str]]:
    """A summary may repeat a score, and say more or less of its model. Its other steps go along."""
    by_result = defaultdict(list)
    for row in decisions:
        for score in row.scores:
            by_result[score.benchmark, score.metric, round(score.value, _DECIMALS), row.step].append(row)
    run_of: dict[tuple[str, str], str] = {}
    for equals in by_result.values():
        tied = {row: run for row in equals if (run := decisions[row].answer)}
        for row in equals:
            originals = {run for other, run in tied.items() if row not in tied and _share_a_name(row, other)}
            if len(originals) == 1:
                run_of[row.source, row.name] = originals.pop()
    for row, decision in list(decisions.items()):
        if not decision.answer and (row.source, row.name) in run_of:
            yield row, run_of[row.source, row.name]


def _repeating(
    decisions: Mapping[Row, Decision], repeats: Sequence[tuple[Row, Row]]
) -> Iterator[tuple[Row, str]]:
    for pair in repeats:
        for row, other in (pair, pair[::-1]):
            if decisions[row].answer is None and (run := decisions[other].answer):
                yield row, run


def _share_a_name(copy: Row, original: Row) -> bool:
    ours, theirs = copy.subject, original.subject
    # Many models share a parent, or may be called by its name.
    said = {name for name in (ours.model, ours.label) if name and not is_published(name)}
    return not said.isdisjoint({theirs.model, theirs.label, theirs.parent if original.step else ""})


def _by_file(decisions: Mapping[Row, Decision]) -> dict[Row, Decision]:
    """A model's steps in one file share the least sure of their decisions, if those agree."""
    by_model: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row, decision in decisions.items():
        by_model[row.source, decision.subject].append(row)
    settled: dict[Row, Decision] = {}
    for rows in by_model.values():
        if len({(decisions[row].answer, DECLARED in decisions[row].clues) for row in rows}) == 1:
            least_sure = min((decisions[row] for row in rows), key=lambda decision: weight(decision.clues))
            settled |= dict.fromkeys(rows, least_sure)
            continue
        for row in rows:
            at_step = "" if row.step is None else f" at step {row.step}"
            # Without a step, its lines would be about the other steps too.
            fix = None if row.step is None else _fix(row, decisions[row], row.step)
            settled[row] = replace(
                decisions[row], subject=decisions[row].subject + at_step, fix=fix, alternatives=()
            )
    return settled
