"""A notebook may say only in its headings whose scores it prints: `# Evaluation of the base model`."""

import re
from dataclasses import replace

from runcard.names.benchmarks import words_of
from runcard.names.metrics.headings import names_model
from runcard.names.metrics.scores import spelled
from runcard.read.scores.printed.output import Output
from runcard.read.scores.printed.statement import Statement, Title, title_of

_OF_EVALUATION = re.compile(r"[\d.) ]*(?:evaluat(?:e|ion|ing)|eval|test(?:ing)?)\b:?(.*)", re.I)
_STEP_LAST = re.compile(r"\b(\d+) steps?$", re.I)
_DIFFICULTIES = {"easy", "medium", "hard"}


def with_sections(statements: list[Statement], output: Output) -> list[Statement]:
    """Only where nothing printed names a model, and several headings do."""
    if any(statement.label or statement.model for statement in statements):
        return statements
    titles = [_title(output.heading_above(statement.start)) for statement in statements]
    labels = {title.label for title in titles} - {""}
    if len(labels) < 2 or not any(names_model(spelled(label)) for label in labels):
        return statements
    return [title.given_to(statement) for title, statement in zip(titles, statements)]


def without_difficulties(statements: list[Statement]) -> list[Statement]:
    """`Easy pass@1` beside a plain `pass@1` is of a part of its questions."""
    of_whole = {statement.metric for statement in statements if not statement.benchmark}
    return [
        statement
        for statement in statements
        if statement.metric not in of_whole or _DIFFICULTIES.isdisjoint(words_of(statement.benchmark))
    ]


def _title(heading: str) -> Title:
    found = _OF_EVALUATION.fullmatch(heading)
    title = (title_of(found[1]) if found else None) or Title()
    return replace(title, label=_STEP_LAST.sub(r"step \1", title.label))
