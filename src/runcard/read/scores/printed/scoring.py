"""From a file that was printed to, to its scores."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from runcard.model.score import Printed, Scale, Score, Subject
from runcard.names.benchmarks import RATED, well_known, words_of
from runcard.names.metrics.headings import names_model
from runcard.names.metrics.scores import Unit, direction_of, has_plain_direction, rank_of, spelled, unit_of
from runcard.names.metrics.table import DOWN
from runcard.read.configs.identity import hub_words, identifying_words, is_public_model
from runcard.read.files import has_digit
from runcard.read.scores.own import keys
from runcard.read.scores.own.origin import NoScores, Origin
from runcard.read.scores.own.values import Figure
from runcard.read.scores.printed import labels, lines, tables
from runcard.read.scores.printed.comparisons import with_comparisons
from runcard.read.scores.printed.output import Output
from runcard.read.scores.printed.sections import with_sections, without_difficulties
from runcard.read.scores.printed.sifting import outside_training, results_among, trainings_before
from runcard.read.scores.printed.statement import Statement
from runcard.read.scores.printed.surroundings import with_surroundings
from runcard.read.scores.tools.measures import customary

# More than this are a figure for each question or batch.
_MOST_STATEMENTS = 5_000
_LONGEST_LIST, _LONGEST_NOTE = 256 * 1024, 8 * 1024
_VERDICT = re.compile(
    r"^(?P<item>[\w #-]{1,40}): +(?P<word>(?P<right>WIN|CORRECT)|LOSS|INCORRECT|WRONG)\b", re.M
)


def results_in(output: Output, origin: Origin) -> list[Statement]:
    """Raises `NoScores` if it prints figures outside training, but none that is sure to be a result."""
    return [result for result in _figures_in(output, origin) if not _is_difference(result)]


def _is_difference(statement: Statement) -> bool:
    """As in a row `dpo_vs_sft`, unless it tells how often the one wins."""
    one, _, other = statement.label.partition("_vs_")
    is_of_two = labels.is_surely_a_model(one) and labels.is_surely_a_model(other)
    return is_of_two and not statement.count and "win" not in statement.metric


def _figures_in(output: Output, origin: Origin) -> list[Statement]:
    statements = _statements(output) if has_digit(output.lowered) else []
    if not _is_printout(output, origin):
        return _named_results(statements, output, origin)
    asked = (origin.described and origin.described.score) or ""
    try:
        results = _named_results(statements, output, origin)
    except NoScores:
        if compared := with_comparisons([], statements, output, asked):
            return compared
        raise
    return with_comparisons(results, statements, output, asked)


def _is_printout(output: Output, origin: Origin) -> bool:
    """Any other text may be a corpus, or a paper with the tables of others."""
    if origin.place.suffix.lower() != ".txt" or output.is_log or origin.is_asked_for:
        return True
    is_note = len(output.text) <= _LONGEST_NOTE and origin.place.stem.lower() != "readme"
    return not origin.speaks_of_data and (origin.speaks_of_results or is_note)


def _named_results(statements: list[Statement], output: Output, origin: Origin) -> list[Statement]:
    """Those that are known by their metric's name."""
    if not statements and origin.speaks_of_results and len(output.text) <= _LONGEST_LIST:
        statements = _verdicts(output)
    if statements:
        statements = outside_training(statements, output)
    if not statements:
        return []
    if len(statements) > _MOST_STATEMENTS:
        raise NoScores("it prints thousands of scores, which are taken for those of single questions")
    whole = [statement for statement in statements if not lines.is_of_a_part(output.line_at(statement.start))]
    whole = with_surroundings(_with_rivals_named(without_difficulties(whole), output), output)
    whole = _without_stray_means(whole)
    if not whole and all(statement.is_own_metric for statement in statements):
        return []
    results = results_among(with_sections(whole, output), output)
    if not results:
        raise NoScores("it prints only tallies, scores of parts or of a few items, or several under one name")
    compared = _compared_metrics(results)
    results = [result for result in results if _is_proven(result, output, origin, result.metric in compared)]
    if not results:
        raise NoScores("it prints a score, but names no benchmark, model or number of items")
    return results


def _statements(output: Output) -> list[Statement]:
    found: list[Statement] = []
    in_tables: set[int] = set()
    for start in output.starts_of_lines_with((*lines.KEYWORDS, *tables.KEYWORDS)):
        if start in in_tables or lines.is_plainly_a_row(output.lowered, start):
            continue
        rows = tables.statements_under(output, start)
        in_tables.update(row.start for row in rows)
        found += rows or [replace(said, start=start) for said in lines.statements_in(output.line_at(start))]
    return sorted(filter(_is_in_range, found), key=lambda statement: statement.start)


def _verdicts(output: Output) -> list[Statement]:
    """A list with a line such as `CRANE: WIN in 4 turns` for each item, and no sum."""
    found = list(_VERDICT.finditer(output.text))
    if not found or len({verdict["item"] for verdict in found}) < len(found):
        return []
    share = sum(bool(verdict["right"]) for verdict in found) / len(found)
    metric = "win_rate" if found[0]["word"] in ("WIN", "LOSS") else "accuracy"
    return [Statement(metric, Figure(share), count=len(found), start=found[0].start())]


def _with_rivals_named(statements: list[Statement], output: Output) -> list[Statement]:
    """On the line after `GRPO accuracy`, `GFN accuracy` is that of another model, and of no task."""
    named = statements[:1]
    for statement in statements[1:]:
        last = named[-1]
        is_next = output.text.count("\n", last.start, statement.start) == 1
        is_parallel = is_next and last.metric == statement.metric and last.label and not last.benchmark
        word = output.line_at(statement.start).split()[0]
        is_unknown = spelled(word) == statement.benchmark and not well_known(words_of(word))
        if is_parallel and is_unknown and output.line_at(last.start).split()[0] == last.label:
            statement = replace(statement, label=statement.label or word, benchmark="")
        named.append(statement)
    return named


def _without_stray_means(statements: list[Statement]) -> list[Statement]:
    """The mean of a data set's column is printed alike, but for no model."""
    of_models = {said.metric for said in statements if names_model(spelled(said.label))}
    return [
        said for said in statements if not said.is_own_metric or (said.label and said.metric in of_models)
    ]


def _is_in_range(statement: Statement) -> bool:
    return _scale(statement) is Scale.OTHER or 0 <= statement.figure.value <= 100


def _compared_metrics(results: list[Statement]) -> set[str]:
    """Those that are printed for several models, as for `SFT` and `DPO`."""
    models: dict[str, set[str]] = defaultdict(set)
    for result in results:
        if names_model(spelled(result.label)):
            models[result.metric].add(result.label.lower())
    return {metric for metric, labels in models.items() if len(labels) > 1}


def _is_proven(statement: Statement, output: Output, origin: Origin, is_compared: bool) -> bool:
    """An `accuracy` alone may be a setting, or part of what a model wrote."""
    if origin.is_asked_for or statement.protocol:
        return True
    if statement.is_own_metric:
        return not origin.speaks_of_data
    is_placed = origin.speaks_of_results or bool(output.trainings)
    is_placed = is_placed or (is_compared and origin.place.suffix.lower() != ".txt")
    is_named = bool(statement.label or statement.model)
    if not statement.metric:
        return bool(statement.count) or is_named or origin.speaks_of_results
    if statement.count:
        return is_named or is_placed or origin.place.suffix.lower() != ".txt"
    if statement.share in (0, 1) and not is_named:
        return False
    # With no count, `Rolling accuracy` is no task.
    if statement.benchmark and not (is_named or well_known(words_of(statement.benchmark.partition("/")[0]))):
        return origin.speaks_of_results and not output.trainings
    is_named = is_named or (origin.names_results_of_a_model and not output.trainings)
    clues = (is_named, is_placed, bool(statement.benchmark or origin.benchmark), statement.split == "test")
    return sum(clues) + ("@" in statement.metric) >= 2


def scores_of(results: list[Statement], output: Output, origin: Origin, source: str) -> list[Score]:
    scores = []
    for position, result in enumerate(results):
        benchmark = result.benchmark or origin.benchmark
        metric = result.metric or ("score" if benchmark in RATED else "accuracy")
        subject = Subject(result.model, result.parent, result.label)
        split = {"split": result.split} if result.split else {}
        scores.append(
            Score(
                source,
                benchmark,
                metric,
                result.figure.value,
                _scale(result),
                subject,
                result.count,
                error=result.figure.error,
                lower_is_better=direction_of(metric) == DOWN,
                has_known_direction=_has_known_direction(result, benchmark, metric),
                part_of=result.part_of,
                protocol=result.protocol | split,
                printed=Printed(trainings_before(result, output), len(output.trainings), position),
                private=_private_words(subject),
            )
        )
    return _with_main_metrics(scores, {result.metric for result in results if result.is_own_metric})


def _has_known_direction(result: Statement, benchmark: str, metric: str) -> bool:
    """More of a percentage is wanted, unless its words say otherwise."""
    if result.is_own_metric and direction_of(metric) != DOWN and labels.counts_faults(metric):
        return False
    return has_plain_direction(benchmark, metric) or (result.is_own_metric and result.figure.is_percent)


def _scale(statement: Statement) -> Scale:
    if statement.is_own_metric and (statement.figure.is_percent or statement.figure.count):
        return Scale.PERCENT if statement.figure.is_percent else Scale.SHARE
    if (
        statement.is_own_metric
        and unit_of(statement.metric) is Unit.ITEMS
        and 0 <= statement.figure.value <= 1
    ):
        return Scale.SHARE
    if statement.is_own_metric or statement.benchmark in RATED or unit_of(statement.metric) is Unit.OTHER:
        return Scale.OTHER
    return Scale.PERCENT if statement.figure.is_percent or statement.figure.value > 1 else Scale.SHARE


def _private_words(subject: Subject) -> frozenset[str]:
    models = [name for name in (subject.model, subject.parent) if not is_public_model(name)]
    return frozenset(identifying_words([*models, subject.label]).union(*map(hub_words, models)))


def _with_main_metrics(scores: list[Score], unlisted: set[str]) -> list[Score]:
    """lm-eval's metrics are ranked as in its saved results. Of the author's own, a summary comes first."""

    widths = Counter((score.benchmark, score.metric) for score in scores)

    def rank(score: Score) -> tuple[object, ...]:
        if score.metric not in unlisted:
            return score.metric == "perplexity", False, *rank_of(score.metric)
        words = set(score.metric.split("_"))
        return (
            # Only a percentage is more telling than a perplexity.
            score.scale is not Scale.PERCENT or not score.has_known_direction,
            True,
            not words <= {*keys.AVERAGES, "total", "score"},
            not score.has_known_direction,
            -widths[score.benchmark, score.metric],
            not words.isdisjoint(("format", "valid", "parse", "loss")),
            unit_of(score.metric) is not Unit.ITEMS,
            not direction_of(score.metric),
        )

    alike: dict[tuple[Subject, str], list[Score]] = defaultdict(list)
    for score in scores:
        alike[score.subject, score.benchmark].append(score)
    main = {}
    for key, measured in alike.items():
        metrics = [score.metric for score in measured]
        main[key] = customary(metrics) if "shots" in measured[0].protocol else min(measured, key=rank).metric
    return [replace(score, is_main=score.metric == main[score.subject, score.benchmark]) for score in scores]
