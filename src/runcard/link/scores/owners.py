"""Which run each row of scores is of. Where that is in doubt, none."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from runcard.common.errors import suggest
from runcard.config.settings import ScoreFile, settings_error
from runcard.link.policy import DECLARED, Candidates, decide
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
    return decide(
        Question.OWNER,
        file_subject(row.source, "" if row.is_sole_model else row.name),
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
    """A model's steps share one decision if they can. `runcard.toml` ties only whole files, and no rows."""
    alike: dict[tuple[str, str], set[Decision]] = defaultdict(set)
    for row, decision in decisions.items():
        alike[row.source, decision.subject].add(decision)
    settled = {}
    for row, decision in decisions.items():
        of_model = alike[row.source, decision.subject]
        subject = decision.subject
        if len(of_model) > 1 and row.step is not None:
            subject += f" at step {row.step}"
        is_whole_file = row.is_sole_model and len({other.answer for other in of_model}) == 1
        settled[row] = replace(decision, subject=subject, fix=decision.fix if is_whole_file else None)
    return settled
