"""Whether training helped, by scores from before and after it. Other parts call `gains_on_scores`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from runcard.analyse.scores.contrasts import contrast
from runcard.compare.claims.choice import Weigher, belongs_beside, is_for_choosing
from runcard.compare.claims.grounds import Grounds
from runcard.compare.claims.scores import gain_in_format, lenient_gap
from runcard.compare.claims.standings import best_first
from runcard.compare.results import Report
from runcard.compare.score_results import Gap, Model, ScoreTable
from runcard.compare.scores.provenance import contenders, is_of_training, is_outsider
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims
from runcard.model.decision import Certainty
from runcard.model.evaluation import Column
from runcard.names.models import starts_as_published
from runcard.names.words import pieces_in

# So many models that each have a base of their own are all told.
_MOST_WITH_OWN_BASE = 3


@dataclass(frozen=True)
class Gains:
    """All from one table, so that the lead gives one account."""

    table: ScoreTable
    # The gap that is told first.
    main: Gap
    claims: Claims
    # Every gap of the project's own models to their base.
    gaps: Sequence[Gap]

    @property
    def rivals(self) -> list[Model]:
        """Those that were measured as the main one was, unless they may have begun elsewhere."""
        column, base = self.main.column, self.main.baseline
        unplaced = [
            model
            for model in self.table.trained
            if column in model.cells and (model, column) not in self.table.gaps and is_of_training(model)
        ]
        # Among several starts, one with no base may have begun at any.
        if len({scored.score.value for scored in column.bases}) > 1:
            unplaced = []
        return [*(gap.other for gap in self.gaps if gap.column is column and gap.baseline is base), *unplaced]

    @property
    def columns(self) -> tuple[Column, ...]:
        """Those of the first claim, as far as they are not folded."""
        return tuple(column for column in self.claims[0].evidence if column in self.table.columns)


def gains_on_scores(report: Report, grounds: Grounds, earlier_stages: Mapping[str, str]) -> Gains | None:
    by_table = {table: _gaps_to_base(table, grounds) for table in report.benchmarks.tables}
    columns = [column for table in by_table for column in table.columns]
    if any(not column.is_a_trial and len(column.evaluations) > 1 for column in columns):
        by_table = {table: [g for g in gaps if not g.column.is_a_trial] for table, gaps in by_table.items()}
    if not any(by_table.values()):
        return None
    weight = Weigher([gap for gaps in by_table.values() for gap in gaps]).weight
    table = max(by_table, key=lambda table: weight(by_table[table]))
    gaps = by_table[table]
    folded = [gap for part in table.folded for gap in _gaps_to_base(part, grounds)]
    in_format = {gap: lenient for gap in (*gaps, *folded) if (lenient := lenient_gap(gap, table))}
    gaps = [gap for gap in gaps if gap not in in_format]
    if in_format and not any(gap.is_clear and gap not in in_format.values() for gap in gaps):
        main = max(in_format, key=lambda gap: gap.gain)
        claim = replace(gain_in_format(main, in_format[main]), rests_on=tuple(grounds.of_gaps([main], table)))
        return Gains(table, main, (claim,), by_table[table])

    column = max(table.columns, key=lambda column: weight([gap for gap in gaps if gap.column is column]))
    on_column = sorted(_of_training([gap for gap in gaps if gap.column is column]), key=_best_first)
    main = on_column[0]
    stages = _longest_chain(on_column, earlier_stages)
    if main in stages and len(stages) > 1:
        main = stages[-1]
        claims = [_stages(stages, table, grounds)]
        claims += _changes(
            [gap for gap in on_column if gap not in stages], table, grounds, report, is_first=False
        )
    else:
        claims = _changes(on_column, table, grounds, report, is_first=True)
    if any(gap.column is column and gap not in on_column and gap.gain > main.gain for gap in gaps):
        # That better row may be a trained model after all.
        claims[0] = replace(claims[0], caveats=(*claims[0].caveats, Caveat.SOME_NOT_COMPARED))
    elsewhere = [gap for gap in gaps if gap.column is not column]
    if not grounds.is_main_declared:
        elsewhere = [gap for gap in elsewhere if belongs_beside(gap.column, column)]
    elsewhere = [gap for gap in elsewhere if gap.other is main.other or is_of_training(gap.other)]
    if main.is_clear and not is_for_choosing(column):
        # Beside a final test, the items that chose the model add nothing if they agree.
        elsewhere = [gap for gap in elsewhere if not is_for_choosing(gap.column) or gap.gain * main.gain <= 0]
    further = _elsewhere(main, elsewhere, table, grounds) or _contrary(main, folded, table, grounds)
    return Gains(table, main, (*claims, *(further or _unchanged_elsewhere(main, gaps))), gaps)


def _unchanged_elsewhere(main: Gap, gaps: Sequence[Gap]) -> list[Claim[Any]]:
    """Where the main test shows nothing: that the models which took another show nothing either."""
    told = {(gap.before, gap.after) for gap in gaps if gap.column is main.column}
    apart = [gap for gap in gaps if main.column not in gap.other.cells and is_of_training(gap.other)]
    apart = [gap for gap in apart if (gap.before, gap.after) not in told]
    if not apart or any(gap.is_clear or not gap.is_tested for gap in (main, *apart)):
        return []
    subjects = tuple(dict.fromkeys(gap.other.subject for gap in apart))
    return [Claim(ClaimKind.UNCHANGED_ELSEWHERE, subjects, evidence=tuple(gap.column for gap in apart))]


def _gaps_to_base(table: ScoreTable, grounds: Grounds) -> list[Gap]:
    """A published model that stands beside the runs is no result of theirs."""
    has_runs = any(model.group_id for model in table.trained)
    has_trained = any(map(is_of_training, table.trained))
    gaps = []
    for gap in table.gaps.values():
        is_open = any(decision.certainty is Certainty.OPEN for decision in grounds.of_gaps([gap], table))
        is_foreign = (has_runs and _is_off_the_shelf(gap.other)) or (has_trained and is_outsider(gap.other))
        if gap.baseline.is_base and not is_open and not is_foreign:
            gaps.append(gap)
    return gaps


def _of_training(gaps: list[Gap]) -> list[Gap]:
    """Beside trained models, a row that is called otherwise may be a prompt or a larger model."""
    families = {_family(gap) for gap in gaps if is_of_training(gap.other)}
    return [gap for gap in gaps if _family(gap) in families] or gaps


def _family(gap: Gap) -> tuple[str, ...]:
    """Names that differ only in their numbers are of one kind."""
    return tuple(piece for piece in pieces_in(gap.other.original_name.lower()) if piece.isalpha())


def _is_off_the_shelf(model: Model) -> bool:
    return not model.group_id and all(
        scored.step is None and not scored.score.subject.parent and starts_as_published(scored.model)
        for scored in model.evaluations
    )


def _best_first(gap: Gap) -> tuple[bool, bool, float]:
    return not (gap.is_clear and gap.gain > 0), bool(gap.other.lost_seeds), -gap.gain


def _longest_chain(gaps: Sequence[Gap], earlier_stages: Mapping[str, str]) -> list[Gap]:
    """Models of which each was trained from the one before. Of equals, that which ends best."""
    by_name = {scored.model: gap for gap in gaps for scored in gap.other.evaluations}
    chains = []
    for gap in gaps:
        chain, name = [gap], gap.other.evaluations[0].model
        passed = {name}
        while name in earlier_stages and earlier_stages[name] not in passed:
            name = earlier_stages[name]
            passed.add(name)
            if name in by_name and by_name[name] not in chain:
                chain.insert(0, by_name[name])
        chains.append(chain)
    return max(chains, key=lambda chain: (gaps[0] in chain, len(chain)))


def _stages(chain: Sequence[Gap], table: ScoreTable, grounds: Grounds) -> Claim[Any]:
    columns = (chain[0].column,)
    before, after = (gap.other.cells[gap.column].measure for gap in chain[-2:])
    last_stage = contrast(before, after, table.tests).difference
    caveats = _caveats(chain[0])
    if chain[0].is_tested and not any(gap.is_clear for gap in chain):
        caveats = (*caveats, Caveat.UNPROVEN)
    elif last_stage.interval:
        caveats = tuple(caveat for caveat in caveats if caveat != Caveat.UNPROVEN)
        caveats += () if last_stage.distinguishable else (Caveat.WITHIN_NOISE,)
    return Claim(
        ClaimKind.STAGES,
        tuple(gap.other.subject_on(columns) for gap in chain),
        caveats=caveats,
        rests_on=tuple(grounds.of_gaps(chain, table)),
        against=(chain[0].baseline.subject_on(columns),),
        evidence=columns,
    )


def _changes(
    gaps: Sequence[Gap], table: ScoreTable, grounds: Grounds, report: Report, *, is_first: bool
) -> list[Claim[Any]]:
    """The best, the worst if it clearly fell, and one that began from another model and did not gain."""
    if not gaps:
        return []
    best = gaps[0]
    told = [best] if is_first else []
    if fallen := [gap for gap in gaps if gap.is_clear and gap.gain < 0 and gap not in told]:
        told.append(min(fallen, key=lambda gap: gap.gain))
    elif is_first and not best.is_clear and len(gaps) > 1:
        worst = min(gaps[1:], key=lambda gap: gap.gain)
        # The best alone would flatter.
        if -worst.gain > abs(best.gain):
            told.append(worst)
    if is_first and best.is_clear:
        elsewhere = [gap for gap in gaps if gap.before != best.before and gap not in told]
        told += [gap for gap in elsewhere if gap.is_tested and not gap.is_clear][:1]
    if is_first and len({gap.baseline for gap in gaps}) == len(gaps) <= _MOST_WITH_OWN_BASE:
        told += [gap for gap in gaps if gap not in told and (gap.is_clear or gap.before != best.before)]
    claims = []
    for gap in told:
        claim = _change(gap, table, grounds)
        numbers = dict(_gamed_reward(gap, report))
        if gap is best and is_first:
            numbers["models"] = len(gaps)
            # The best of some is better than each of them, and not only further from its own base.
            if any(other.after == best.after for other in gaps[1:]) or _is_outdone(best, table):
                claim = replace(claim, caveats=(*claim.caveats, Caveat.OTHER_FIRST))
        claims.append(replace(claim, numbers=numbers))
    return claims


def _is_outdone(gap: Gap, table: ScoreTable) -> bool:
    return contenders(best_first(table.trained, gap.column))[0] is not gap.other


def _change(gap: Gap, table: ScoreTable, grounds: Grounds) -> Claim[Any]:
    columns = (gap.column,)
    return Claim(
        ClaimKind.SCORE_CHANGE,
        (gap.other.subject_on(columns),),
        caveats=_caveats(gap),
        rests_on=tuple(grounds.of_gaps([gap], table)),
        against=(gap.baseline.subject_on(columns),),
        evidence=columns,
    )


def _caveats(gap: Gap) -> tuple[Caveat, ...]:
    caveats = []
    if not gap.is_clear:
        caveats.append(Caveat.UNPROVEN if gap.is_tested else Caveat.UNTESTED)
    if gap.other.lost_seeds:
        caveats.append(Caveat.SURVIVORS_ONLY)
    elif len(gap.other.cells[gap.column].evaluations) == 1 and gap.other.group_id:
        caveats.append(Caveat.SINGLE_SEEDS)
    return tuple(caveats)


def _gamed_reward(gap: Gap, report: Report) -> Mapping[str, float]:
    """Where the reward rose and the score did not: how high it rose."""
    members = [
        member for group in report.groups if group.id == gap.other.group_id for member in group.members
    ]
    if (gap.is_clear and gap.gain > 0) or not members or not all(m.diagnosis.doubted_by for m in members):
        return {}
    rewards = [member.summary.metrics[key] for member in members if (key := member.summary.headline)]
    return {"reward": sum(reward.late.value for reward in rewards) / len(rewards)}


def _elsewhere(main: Gap, gaps: Sequence[Gap], table: ScoreTable, grounds: Grounds) -> list[Claim[Any]]:
    """The other benchmarks, so that the one that is told is not a pick of the best."""
    of_model = [gap for gap in gaps if gap.other is main.other]
    # The very same two numbers are the same result under another name.
    of_model = [
        gap for gap in of_model if gap.is_tested or (gap.before, gap.after) != (main.before, main.after)
    ]
    claims = []
    fallen = [gap for gap in gaps if gap.is_clear and gap.gain < 0]
    if fallen:
        worst = min(fallen, key=lambda gap: (gap.other is not main.other, gap.gain / (abs(gap.before) or 1)))
        claims.append(_change(worst, table, grounds))
        of_model = [gap for gap in of_model if gap is not worst]
    elif untested := [gap for gap in of_model if not gap.is_tested and gap.gain]:
        worst = min(untested, key=lambda gap: gap.gain / (abs(gap.before) or 1))
        ours, theirs = main.column.example, worst.column.example
        if worst.gain < 0 or (ours.benchmark, ours.metric) != (theirs.benchmark, theirs.metric):
            claims.append(_change(worst, table, grounds))
    tested = [gap for gap in of_model if gap.is_tested]
    if len(tested) == 1 and tested[0].gain:
        claims.append(_change(tested[0], table, grounds))
    elif len(tested) > 1:
        numbers = {
            "benchmarks": len(tested),
            "better": sum(gap.is_clear and gap.gain > 0 for gap in tested),
            "worse": sum(gap.is_clear and gap.gain < 0 for gap in tested),
        }
        columns: tuple[Column, ...] = tuple(gap.column for gap in tested)
        claims.append(Claim(ClaimKind.OTHER_BENCHMARKS, (main.other.subject,), numbers, evidence=columns))
    return claims


def _contrary(main: Gap, folded: Sequence[Gap], table: ScoreTable, grounds: Grounds) -> list[Claim[Any]]:
    """Where the same file has a second metric and no more, and that went the other way."""
    source = main.other.cells[main.column].evaluations[0].score.source
    beside = [
        gap
        for gap in folded
        if gap.other is main.other and gap.other.cells[gap.column].evaluations[0].score.source == source
    ]
    if (
        len(beside) != 1
        or beside[0].column.example.part_of
        or (beside[0].is_tested and not beside[0].is_clear)
    ):
        return []
    return [_change(beside[0], table, grounds)] if beside[0].gain * main.gain < 0 else []
