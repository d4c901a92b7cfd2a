"""What the lines around a score say of it: its heading, and the weights and questions announced above."""

import re
from dataclasses import dataclass, replace
from itertools import groupby, islice
from pathlib import PurePath

from runcard.names.benchmarks import benchmark_in_path, benchmark_named, split_in, words_of
from runcard.names.metrics.scores import spelled
from runcard.names.name import parse
from runcard.read.scores.own import keys
from runcard.read.scores.own.values import name_of
from runcard.read.scores.printed import lines
from runcard.read.scores.printed.output import CELL_BREAK, Output
from runcard.read.scores.printed.statement import Statement, Title, title_of

_KEYWORDS = (
    "evaluating",
    "load",
    "model",
    "lora",
    "adapter",
    "checkpoint",
    "dataset",
    "benchmark",
    "run name",
    "run_name",
    CELL_BREAK,
)
_NO_TITLE = Title()
_LINES_IN_BLOCK = 12
_ENDS_OF_LIST = ("]", "],")
_FIELD = re.compile(r"""["']?([\w @%()./-]{1,40}?)["']?\s*[:=]\s*["']?([^\s{].*?)["']?,?""")
_RULE = re.compile(r"[\W_]*")
_DECORATED = re.compile(r"(?:={2,}|-{3,}|#+ |\*{2,})|\bresults?\b|:\s*\{?$", re.I)
_NUMBERED = re.compile(r"[A-Za-z]+ \d+( ?/ ?\d+)?")
_ITEM_NUMBER = re.compile(r"\s*\[\s*(\d+) ?/ ?\1\s*\](?!.*(?:loss|epoch|step|reward))", re.I)
_FRACTION = re.compile(r"[:=]\s*(\d{1,9}) ?/ ?(\d{1,9})$")
_LINES_BELOW_BANNER = 40
_MAY_ANNOUNCE = re.compile(r"[:=]|oad|OAD|valuating|VALUATING")
_OF_PARTS = re.compile(r"\b(per|by|breakdown|train|training set|config\w*|settings|mix\w*)\b", re.I)
_LOADING = re.compile(r"load(?:ing|ed) (?P<what>(?:[a-z-]+:? ){0,4})(?P<path>\S+/\S+?)\.*", re.I)
_EVALUATING = re.compile(r"evaluating\b:?(?P<who>.*?)(?:\bon (?P<what>.*?))?[.:]*", re.I)
_PATH = re.compile(r"\(?([\w.~-]*(?:/[\w.-]+)+)/?\)?")
_OF_WEIGHTS = {"model", "weights", "policy"}
_OF_ADAPTER = {"adapter", "lora", "checkpoint", "peft"}
_OF_BASE = {"base", "baseline", "before", "untrained", "pretrained", "original"}
# In a file that trains, a plain `dataset` is that of training.
_OF_EVALUATION = {"benchmark", "eval", "test"}


@dataclass(frozen=True)
class _Announced:
    """It holds until the next training, cell or announcement."""

    title: Title = _NO_TITLE
    count: int | None = None
    model: str = ""
    # An adapter or a checkpoint.
    trained: str = ""
    run_name: str = ""


def with_surroundings(statements: list[Statement], output: Output) -> list[Statement]:
    """Less those under a heading such as `By subject`. `statements` are in order."""
    statements = [said for said in statements if not _is_dumped_again(said, statements, output)]
    starts = {statement.start for statement in statements}
    announcements = _announcements(starts, output)
    completed = []
    for announced, under in groupby(statements, lambda statement: announcements[statement.start]):
        headed = list(filter(None, (_with_block(statement, output) for statement in under)))
        labels = {statement.label for statement in headed}
        completed += [_with_announced(statement, announced, labels) for statement in headed]
    return _with_shared_counts([_with_banner(statement, output) for statement in completed])


def _is_dumped_again(statement: Statement, statements: list[Statement], output: Output) -> bool:
    """A dump of settings and results repeats a figure, and a list cuts it off from the name of its run."""
    if statement.label or not output.line_at(statement.start).lstrip().startswith('"'):
        return False
    above = (line.strip() for line in islice(output.lines_above(statement.start), _LINES_IN_BLOCK))
    if next((line for line in above if not _FIELD.fullmatch(line)), "") not in _ENDS_OF_LIST:
        return False
    return any(
        other.start < statement.start
        and other.metric == statement.metric
        and abs(other.share - statement.share) <= max(other.share_rounding, statement.share_rounding)
        for other in statements
    )


def _with_block(statement: Statement, output: Output) -> Statement | None:
    """A block is a heading, and lines of `name: value` or a table under it."""
    block: list[str] = []
    title, is_under_rule = Title(), False
    for line in islice(output.lines_above(statement.start), _LINES_IN_BLOCK):
        message = lines.message_of(line)
        if line.strip() in _ENDS_OF_LIST:
            # The last item of a list is no heading.
            break
        if _RULE.fullmatch(message):
            # An empty line ends a block, but may lie between it and its heading.
            is_under_rule = is_under_rule or line.strip() not in ("", "{")
            block.append("")
        elif _FIELD.fullmatch(message) and not re.match(r"\W*(={2,}|-{3,})", line):
            if "" in block:
                break
            block.append(message)
        elif _ITEM_NUMBER.match(line):
            # The evaluation's own progress is no heading.
            break
        elif not lines.statements_in(line):
            if is_under_rule or _DECORATED.search(line) or _NUMBERED.fullmatch(message):
                heading = lines.without_count(message.strip("=-#*:{\"' "))
                if (
                    _OF_PARTS.search(heading)
                    or lines.is_of_a_part(heading)
                    or lines.is_of_training_or_tally(heading)
                ):
                    return None
                title = title_of(heading) or title
                block.append(message)
            break
    for _, line in islice(output.lines_from(statement.start), 1, _LINES_IN_BLOCK):
        if not _FIELD.fullmatch(lines.message_of(line)):
            break
        block.append(lines.message_of(line))
    counts = {lines.count_in(line) for line in block if not lines.statements_in(line)} - {None}
    count = counts.pop() if len(counts) == 1 else _count_behind(statement, block)
    if statement.model:
        title = replace(title, label="")
    elif described := _model_described(block):
        # A script prints the same heading whichever weights it is given.
        title = replace(title, label=described)
    return title.given_to(replace(statement, count=statement.count or count))


def _model_described(block: list[str]) -> str:
    """`Model: Gemma 2B + LoRA`. A single word is a name or a path of weights instead."""
    fields = [field for field in map(_FIELD.fullmatch, block) if field and spelled(field[1]) == "model"]
    title = title_of(fields[0][2]) if len(fields) == 1 and " " in fields[0][2] else None
    return title.label if title else ""


def _count_behind(statement: Statement, block: list[str]) -> int | None:
    """Of a fraction in the block that gives the same share, whatever it is called."""
    for found in filter(None, map(_FRACTION.search, block)):
        right, total = int(found[1]), int(found[2])
        if 0 < right < total and abs(right / total - statement.share) <= statement.share_rounding:
            return total
    return None


def _with_banner(statement: Statement, output: Output) -> Statement:
    """The nearest line between two rules may name the benchmark, with the evaluation's progress below it."""
    if statement.benchmark:
        return statement
    above = list(islice(output.lines_above(statement.start), _LINES_BELOW_BANNER))
    for below, line, over in zip(above, above[1:], above[2:]):
        if _is_drawn(below) and _is_drawn(over) and line.strip():
            words = words_of(line)
            benchmark = benchmark_in_path(PurePath("_".join(words)))
            is_of_test = split_in(words) == "test" and not any(word.startswith("train") for word in words)
            return Title("", benchmark, "test").given_to(statement) if benchmark and is_of_test else statement
    return statement


def _is_drawn(line: str) -> bool:
    return bool(line.strip() and _RULE.fullmatch(line))


def _announcements(starts: set[int], output: Output) -> dict[int, _Announced]:
    """What holds at each of `starts`."""
    ends_of_trainings = {training.end for training in output.launches}
    places = {*starts, *ends_of_trainings, *output.starts_of_lines_with(_KEYWORDS)}
    found: dict[int, _Announced] = {}
    announced, is_used = _Announced(), False
    for start in sorted(place for place in places if place <= max(starts, default=0)):
        line = output.line_at(start)
        if start in starts:
            found[start], is_used = announced, True
        elif start in ends_of_trainings or line == CELL_BREAK:
            announced = _Announced()
        elif _MAY_ANNOUNCE.search(line):
            # The next evaluation is of other weights, but may well be on the same questions.
            fresh = _Announced(replace(announced.title, label=""), announced.count)
            before = fresh if is_used else announced
            after = _after(lines.message_of(line), before, trains=bool(ends_of_trainings))
            if after is not before:
                announced, is_used = after, False
    return found


def _after(message: str, announced: _Announced, *, trains: bool) -> _Announced:
    """The very same object if the line announces nothing."""
    if "it/s" in message or "%|" in message:
        return announced
    if found := _EVALUATING.fullmatch(message.rstrip("= ")):
        return _evaluating(found, announced)
    if found := _LOADING.fullmatch(message):
        words, path = set(words_of(found["what"])), name_of(found["path"])
        if words & _OF_ADAPTER or (not words and parse(path.rstrip("/").rpartition("/")[2]).step is not None):
            return replace(announced, trained=path)
        return replace(announced, model=path) if words & _OF_WEIGHTS else announced
    field = _FIELD.fullmatch(message)
    if field is None or " " in field[2]:
        return announced
    key, value = spelled(field[1]), name_of(field[2])
    if not any(map(str.isalpha, value)):
        return announced
    if key in (*keys.ADAPTER, *keys.CHECKPOINT):
        return replace(announced, trained=value)
    if key == "run_name" and not trains:
        return replace(announced, run_name=value)
    if key in (*keys.MODEL, *keys.PARENT):
        return replace(announced, model=value)
    if key in keys.BENCHMARK and not (trains and _OF_EVALUATION.isdisjoint(key.split("_"))):
        named = benchmark_named(value)
        return replace(announced, title=Title(announced.title.label, named.name, named.split), count=None)
    return announced


def _evaluating(found: re.Match[str], announced: _Announced) -> _Announced:
    who, count = lines.without_count(found["who"]), lines.count_in(found[0])
    if lines.is_of_a_part(found[0]) or lines.is_of_training_or_tally(found[0]):
        return announced
    if path := _PATH.search(who):
        announced, who = replace(announced, trained=name_of(path[1])), who.replace(path[0], "")
    subject = title_of(who) or Title()
    questions = title_of(lines.without_count(found["what"] or "")) or Title()
    benchmark = questions.benchmark or subject.benchmark or benchmark_named(questions.label).name
    if not benchmark:
        benchmark, count = announced.title.benchmark, count or announced.count
    title = Title(subject.label, benchmark, questions.split or subject.split or announced.title.split)
    return replace(announced, title=title, count=count)


def _with_announced(statement: Statement, announced: _Announced, labels: set[str]) -> Statement:
    """`labels` are those of all scores under the announcement. Its weights can be those of only one."""
    weights = announced.trained or announced.model
    is_base = not _OF_BASE.isdisjoint(words_of(statement.label))
    is_its_name = bool(statement.label) and weights.rstrip("/").endswith(statement.label)
    is_only_one = len(labels) == 1 and (not statement.label or (bool(announced.trained) and not is_base))
    if weights and not statement.model and (is_its_name or is_only_one):
        statement = replace(statement, model=weights, parent=announced.model if announced.trained else "")
    # A script prints the same word, such as `FINETUNED`, whichever weights it is given.
    if announced.run_name and len(labels) == 1 and not is_base and not is_its_name:
        statement = replace(statement, label=announced.run_name)
    statement = announced.title.given_to(statement)
    if statement.benchmark == announced.title.benchmark:
        return replace(statement, count=statement.count or announced.count, announced_count=announced.count)
    return statement


def _with_shared_counts(statements: list[Statement]) -> list[Statement]:
    """A closing summary seldom repeats how many questions a benchmark had."""
    counts: dict[tuple[str, float], int] = {}
    for statement in statements:
        if statement.benchmark and statement.count:
            counts[statement.benchmark, round(statement.share, 6)] = statement.count
    return [
        replace(
            statement, count=statement.count or counts.get((statement.benchmark, round(statement.share, 6)))
        )
        for statement in statements
    ]
