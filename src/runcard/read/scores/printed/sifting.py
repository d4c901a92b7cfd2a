"""Pass over what only looks like a result: the training's own rows, tallies, parts and repeats."""

import re
from collections import defaultdict

from runcard.names.metrics.headings import names_model
from runcard.names.metrics.scores import spelled
from runcard.read.scores.printed.output import Output
from runcard.read.scores.printed.statement import Statement

_NUMBER = re.compile(r"\s*\d[\d.]*")
# Fewer are the samples of one question, or a smoke test.
FEWEST_ITEMS = 5


def trainings_before(statement: Statement, output: Output) -> int:
    return sum(training.start <= statement.start for training in output.trainings)


def outside_training(statements: list[Statement], output: Output) -> list[Statement]:
    """A line like those among the rows is one more of them, even after the last."""
    if not output.launches:
        return statements

    def shape(statement: Statement) -> str:
        return _NUMBER.sub("0", output.line_at(statement.start))

    during = set()
    for statement in statements:
        end = output.text.find("\n", statement.start)
        if any(launch.start <= end and statement.start < launch.end for launch in output.launches):
            during.add(shape(statement))
    return [
        statement
        for statement in statements
        if shape(statement) not in during and statement.split != "validation"
    ]


def results_among(statements: list[Statement], output: Output) -> list[Statement]:
    """In order."""
    statements = [statement for statement in statements if (statement.count or FEWEST_ITEMS) >= FEWEST_ITEMS]
    alike: dict[tuple[object, object], list[Statement]] = defaultdict(list)
    for statement in _without_unlabelled_repeats(_without_parts(statements, output), output):
        whose = (statement.label.lower(), statement.model, trainings_before(statement, output))
        what = (statement.benchmark, statement.split, statement.metric, *statement.protocol.values())
        alike[whose, what].append(statement)
    # Where two values of pass@1 disagree, the pass@5 beside them is of either evaluation.
    in_doubt = {
        (whose, first.benchmark)
        for (whose, _), (first, *others) in alike.items()
        if first.metric == "pass@1" and _only_result([first, *others]) is None
    }
    results = [
        result
        for (whose, _), repeats in alike.items()
        if (result := _only_result(repeats))
        and not (result.metric.startswith("pass@") and (whose, result.benchmark) in in_doubt)
    ]
    return _without_summaries(sorted(results, key=lambda statement: statement.start))


def _is_same(first: Statement, second: Statement) -> bool:
    """Whether the two may be one figure, printed twice."""
    is_alike = first.benchmark == second.benchmark and (first.metric or "accuracy") == (
        second.metric or "accuracy"
    )
    counts_agree = not (first.count and second.count) or first.count == second.count
    rounding = max(first.share_rounding, second.share_rounding)
    return is_alike and counts_agree and abs(first.share - second.share) <= rounding


def _only_result(statements: list[Statement]) -> Statement | None:
    """Of several values that nothing tells apart, only a tally's last can be known to be the result."""
    first, last = statements[0], statements[-1]
    if all(_is_same(first, statement) for statement in statements):
        is_unfinished = first.count and first.count < (first.announced_count or 0)
        return None if is_unfinished else max(statements, key=lambda statement: bool(statement.count))
    counts = [statement.count or 0 for statement in statements]
    is_tally = counts == sorted(counts) and counts[0] < counts[-1]
    return last if is_tally and last.count == last.announced_count else None


def _without_parts(statements: list[Statement], output: Output) -> list[Statement]:
    """Labels on successive lines with unlike counts are topics, since models get the same questions."""
    blocks: list[list[Statement]] = []
    for statement in statements:
        if not blocks or output.text.count("\n", blocks[-1][-1].start, statement.start) > 1:
            blocks.append([])
        blocks[-1].append(statement)
    kept = []
    for block in blocks:
        counts: dict[str, set[int | None]] = defaultdict(set)
        for statement in block:
            counts[statement.benchmark].add(statement.count)
        for statement in block:
            may_be_topic = statement.label and not names_model(spelled(statement.label))
            if not (may_be_topic and len(counts[statement.benchmark] - {None}) > 1):
                kept.append(statement)
    return kept


def _without_unlabelled_repeats(statements: list[Statement], output: Output) -> list[Statement]:
    """A function prints a figure, and its caller prints it again with a name."""
    labelled: dict[object, list[Statement]] = defaultdict(list)

    def key(statement: Statement) -> object:
        return round(statement.share, 1), trainings_before(statement, output)

    for statement in statements:
        if statement.label:
            labelled[key(statement)].append(statement)
    return [
        statement
        for statement in statements
        if statement.label
        or statement.model
        or not any(_is_same(statement, other) for other in labelled[key(statement)])
    ]


def _without_summaries(statements: list[Statement]) -> list[Statement]:
    """A score that is printed again at the end keeps its first place, which tells whose it is."""
    kept: list[Statement] = []
    by_label: dict[tuple[str, str], list[Statement]] = defaultdict(list)
    for statement in statements:
        earlier = by_label[statement.label.lower(), statement.model]
        if statement.label and any(_is_same(statement, other) for other in earlier):
            continue
        earlier.append(statement)
        kept.append(statement)
    return kept
