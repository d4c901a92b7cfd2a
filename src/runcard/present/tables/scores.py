"""Tables of benchmark scores, and `score_numbers` for an author's own sentences."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.analyse.scores.texts import plain, signed
from runcard.common.wording import listed
from runcard.compare.results import Group
from runcard.compare.score_results import Cell, Gap, Model, ScoreRanking, ScoreTable
from runcard.model.evaluation import Column
from runcard.present.tables.cells import Row, Table

_CLEAR = "*"
# With more benchmarks than this, and fewer models, the benchmarks are the rows.
_MOST_COLUMNS = 6


def table_of_scores(score_table: ScoreTable, groups: Sequence[Group]) -> Table:
    records = tuple(
        _record(model, column, score_table.gaps.get((model, column)))
        for model in score_table.models
        for column in score_table.columns
        if column in model.cells
    )
    if _has_benchmarks_as_rows(score_table):
        rows = [_benchmark_row(score_table, column) for column in score_table.columns]
        return Table(
            ("Benchmark", *map(_label, score_table.models)), tuple(rows), _caption(score_table), records
        )
    facts = _facts(score_table)
    by_id = {group.id: group for group in groups}
    rows = []
    for model in score_table.models:
        about = [texts[model] for texts in facts.values()]
        cells = [_score(model.cells.get(column)) for column in score_table.columns]
        under = [_small(score_table, model, column) for column in score_table.columns]
        rows.append(
            Row(
                by_id.get(model.group_id),
                (_label(model), *cells, *about),
                under=("", *under, *[""] * len(about)),
                style=model.style,
            )
        )
    headings = ("Model", *map(_heading, score_table.columns), *facts)
    return Table(headings, tuple(rows), _caption(score_table), records)


def ranked_table_of_scores(score_table: ScoreTable, groups: Sequence[Group]) -> Table:
    """For a screen, which may be narrow: numbered, with the score that ranks beside the name."""
    bases = [model for model in score_table.models if model.is_base]
    ranking = score_table.ranking
    if ranking is None or _has_benchmarks_as_rows(score_table):
        return table_of_scores(score_table, groups)
    models = tuple(dict.fromkeys([*bases, *ranking.means, *score_table.models]))
    columns = tuple(dict.fromkeys([*ranking.columns, *score_table.columns]))
    table = table_of_scores(replace(score_table, models=models, columns=columns), groups)
    places = {row.model: str(ranking.place_of(row)) for row in ranking.rows}
    rows = [replace(row, rank=places.get(model, "")) for row, model in zip(table.rows, models)]
    table = replace(table, rows=tuple(rows), caption=f"{table.caption} {_about_ranks(ranking)}")
    return _with_means(table, models, ranking) if len(ranking.columns) > 1 else table


def _about_ranks(ranking: ScoreRanking) -> str:
    basis = listed([column.label for column in ranking.columns])
    if len(ranking.columns) > 1:
        basis = f"the mean of {basis}"
    return (
        f"The numbers give the order on {basis}, without any base model, and do not say that a gap is real."
    )


def _with_means(table: Table, models: Sequence[Model], ranking: ScoreRanking) -> Table:
    like = ranking.rows[0].cells[0].measure
    rows = []
    for row, model in zip(table.rows, models):
        has_all = all(column in model.cells for column in ranking.columns)
        text = plain(model.mean_on(ranking.columns), like) if has_all else "–"
        name, *scores = row.cells
        rows.append(replace(row, cells=(name, text, *scores), under=("", *row.under)))
    name, *headings = table.headings
    return replace(table, headings=(name, "Mean", *headings), rows=tuple(rows))


def _has_benchmarks_as_rows(score_table: ScoreTable) -> bool:
    return len(score_table.columns) > max(_MOST_COLUMNS, len(score_table.models))


def _benchmark_row(score_table: ScoreTable, column: Column) -> Row:
    cells = (_score(model.cells.get(column)) for model in score_table.models)
    under = (_small(score_table, model, column) for model in score_table.models)
    return Row(None, (_heading(column), *cells), under=("", *under))


def _label(model: Model) -> str:
    return f"{model.name} (base)" if model.is_base and "base" not in model.name.lower() else model.name


def _heading(column: Column) -> str:
    return f"{column.label} ↓" if column.example.lower_is_better else column.label


def _facts(score_table: ScoreTable) -> dict[str, dict[Model, str]]:
    """The columns after the scores, where they say anything."""
    steps, seeds = {}, {}
    for model in score_table.models:
        cells = [model.cells[column] for column in score_table.columns if column in model.cells]
        seeds[model] = _span([len(cell.evaluations) for cell in cells])
        steps[model] = _span([cell.step for cell in cells if cell.step])
        if steps[model] == "–" and any(cell.history for cell in cells) and not model.is_base:
            steps[model] = "final"
    facts = {}
    if set(steps.values()) != {"–"}:
        facts["Step"] = steps
    if set(seeds.values()) != {"1"}:
        facts["Seeds"] = {model: "–" if model.is_base and n == "1" else n for model, n in seeds.items()}
    return facts


def _span(counts: list[int]) -> str:
    return "–".join(f"{end:,}" for end in sorted({min(counts), max(counts)})) if counts else "–"


def _score(cell: Cell | None) -> str:
    if cell is None:
        return "–"
    measure = cell.measure
    spread = "" if measure.deviation is None else f" ± {plain(measure.deviation, measure)}"
    return plain(measure.mean, measure) + spread


def _small(score_table: ScoreTable, model: Model, column: Column) -> str:
    if column not in model.cells:
        return ""
    measure, gap = model.cells[column].measure, score_table.gaps.get((model, column))
    parts = []
    if measure.interval:
        parts.append(f"[{', '.join(plain(end, measure) for end in measure.interval)}]")
    if gap:
        parts.append(signed(gap.contrast.difference.value, measure) + (_CLEAR if gap.is_clear else ""))
    if unmarked := sum(score.unmarked for score in measure.scores):
        parts.append(f"{unmarked:,} unmarked")
    if measure.n and any(score.n_is_inferred for score in measure.scores):
        parts.append(f"n ≈ {measure.n:,}")
    return " · ".join(parts)


def _caption(score_table: ScoreTable) -> str:
    measures = [
        model.cells[c].measure
        for model in score_table.models
        for c in score_table.columns
        if c in model.cells
    ]
    metrics = listed(list(dict.fromkeys(column.example.metric for column in score_table.columns)))
    unit = ""
    if any(measure.is_share for measure in measures):
        unit = " in percent" if all(measure.is_share for measure in measures) else ", with shares in percent"
    sentences = [f"Scores ({metrics}){unit}."]
    has_seeds = any(measure.deviation is not None for measure in measures)
    if has_seeds:
        sentences.append("± is the standard deviation between seeds.")
    if any(measure.interval for measure in measures):
        sentences.append(f"In brackets, the 95% interval over items{' and seeds' if has_seeds else ''}.")
    scores = [score for measure in measures for score in measure.scores]
    if any(score.unmarked for score in scores):
        sentences.append("Unmarked items have no mark or ended in an error, and are left out of the score.")
    if any(score.n and score.n_is_inferred for score in scores):
        sentences.append("≈ marks a number of items that is inferred.")
    if score_table.gaps:
        sentences.append(_about_gaps(score_table))
    return " ".join(sentences)


def _about_gaps(score_table: ScoreTable) -> str:
    gaps = list(score_table.gaps.values())
    baselines = list(dict.fromkeys(gap.baseline.name for gap in gaps))
    text = f"The signed number is the difference from {listed(baselines)}"
    tested = [gap for gap in gaps if gap.contrast.difference.interval]
    if not tested:
        return f"{text}."
    paired = sum(gap.contrast.changes is not None for gap in tested)
    how = (
        "paired by item"
        if paired == len(tested)
        else "paired where both have items"
        if paired
        else "unpaired"
    )
    if score_table.tests > 1:
        how += f", corrected for {score_table.tests} tests"
    if not any(gap.is_clear for gap in gaps):
        return f"{text}; none is significant at 5% ({how})."
    return f"{text}; {_CLEAR} marks one that is significant at 5% ({how})."


def _record(model: Model, column: Column, gap: Gap | None) -> dict[str, object]:
    cell = model.cells[column]
    measure = cell.measure
    low, high = measure.interval or (None, None)
    difference = gap.contrast.difference if gap else None
    least, most = (difference and difference.interval) or (None, None)
    return {
        "model": model.name,
        "base": model.is_base,
        "step": cell.step,
        "seeds": len(cell.evaluations),
        "benchmark": column.label,
        "metric": column.example.metric,
        "n": measure.n,
        "mean": measure.mean,
        "sd": measure.deviation,
        "low": low,
        "high": high,
        "against": gap and gap.baseline.name,
        "difference": difference and difference.value,
        "difference_low": least,
        "difference_high": most,
        "paired": gap and gap.contrast.changes is not None,
        "distinguishable": gap and gap.is_clear,
    }


def score_numbers(cell: Cell, gap: Gap | None) -> dict[str, str]:
    """For an author's own sentences. As for curves, `low` and `high` are those of the difference."""
    measure = cell.measure
    difference = gap.contrast.difference if gap else None
    low, high = (difference and difference.interval) or (None, None)
    own_low, own_high = measure.interval or (None, None)
    values = {
        "mean": measure.mean,
        "sd": measure.deviation,
        "mean-low": own_low,
        "mean-high": own_high,
        "difference": difference.value if difference else None,
        "low": low,
        "high": high,
    }
    texts = {name: plain(value, measure) for name, value in values.items() if value is not None}
    return texts | {"seeds": str(len(measure.scores))} | ({"items": f"{measure.n:,}"} if measure.n else {})
