"""Which run each row of scores is of. Where that is in doubt, none."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from runcard.common.errors import suggest
from runcard.config.settings import ScoreFile, settings_error
from runcard.link.policy import DECLARED, Candidates, decide, weight
from runcard.link.scores.owner_clues import COPY, owner_candidates
from runcard.link.scores.rows import Row
from runcard.link.scores.runs import RunIndex
from runcard.link.subjects import file_pattern, file_subject
from runcard.model.decision import NOBODY, Clue, Decision, Question
from runcard.model.run import Run
from runcard.names.identifiers import matches
from runcard.names.models import is_published

# Copies of a score may be rounded to so many decimals.
_DECIMALS = 4


def owners_of(rows: Sequence[Row], runs: Sequence[Run], files: Sequence[ScoreFile]) -> dict[Row, Decision]:
    """Empty if there are no runs."""
    index = RunIndex(runs)
    candidates = {row: owner_candidates(row, index) for row in rows}
    for row in rows:
        if (declared := _declared_owner(row, files, runs)) is not None:
            candidates[row][declared].append(DECLARED)
    if not runs:
        return {}
    decisions = {row: _decided(row, candidates[row]) for row in rows}
    for row, run in _copies(decisions):
        # The original has withstood whatever speaks against that run.
        support: list[Clue] = [clue for clue in candidates[row][run] if not clue.against]
        decisions[row] = _decided(row, {**candidates[row], run: [*support, COPY]})
    return _by_file(decisions)


def _decided(row: Row, candidates: Candidates) -> Decision:
    if not row.is_sole_model:
        # `runcard.toml` ties only whole files.
        return decide(Question.OWNER, file_subject(row.source, row.name), candidates)
    return decide(
        Question.OWNER,
        file_subject(row.source),
        candidates,
        lambda run: {"benchmarks": {"files": {file_pattern(row.source): {"run": run}}}},
    )


def _declared_owner(row: Row, files: Sequence[ScoreFile], runs: Sequence[Run]) -> str | None:
    """Where several patterns match, the later one wins."""
    owner = None
    for file in files:
        if not matches(row.source, file.pattern):
            continue
        if file.run:
            owner = _run_called(file.run, runs)
        elif file.name or file.run == NOBODY:
            owner = NOBODY
    return owner


def _run_called(pattern: str, runs: Sequence[Run]) -> str:
    known = [run.name for run in runs]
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
        if len({decisions[row].answer for row in rows}) == 1:
            least_sure = min((decisions[row] for row in rows), key=lambda decision: weight(decision.clues))
            settled |= dict.fromkeys(rows, least_sure)
            continue
        for row in rows:
            at_step = "" if row.step is None else f" at step {row.step}"
            settled[row] = replace(decisions[row], subject=decisions[row].subject + at_step, fix=None)
    return settled
