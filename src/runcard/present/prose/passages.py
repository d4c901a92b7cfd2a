"""Whole passages: the conclusion and small print of an experiment or a table of scores."""

from runcard.compare.results import Experiment, Report
from runcard.compare.score_results import ScoreTable
from runcard.model.claim import ClaimKind, Claims
from runcard.present.prose import curves, reasons, scores, settings
from runcard.present.prose.labels import Names, short_model_names

_MOST_AGAINST_BASELINE = 6


def kept_apart(report: Report) -> str:
    return " ".join(map(reasons.kept_apart, report.kept_apart))


def conclusion(experiment: Experiment) -> str:
    on_scores = scores.sentences(experiment.claims.on_scores, Names(experiment).plain)
    return " ".join([*on_scores, *_sentences(experiment.claims.on_curves, experiment)])


def small_print(experiment: Experiment) -> list[str]:
    claims = experiment.claims.small_print
    surplus = [claim for claim in claims if claim.kind == ClaimKind.AGAINST_BASELINE][_MOST_AGAINST_BASELINE:]
    return _sentences(tuple(claim for claim in claims if claim not in surplus), experiment)


def trends(experiment: Experiment) -> list[str]:
    return _sentences(experiment.claims.trends, experiment)


def side_by_side(experiment: Experiment) -> dict[str, str]:
    """By heading. Empty unless there are just two groups."""
    pair = experiment.claims.side_by_side
    if pair is None:
        return {}
    names, differences = Names(experiment), experiment.differences
    account = {
        "Compared": f"{names.plain(pair.old.name)} → {names.plain(pair.new.name)}",
        "Settings": settings.what_changed(differences, pair.old, pair.new),
    }
    code, data = settings.recorded(pair.code, differences), settings.recorded(pair.data, differences)
    account |= {"Code and data": code} if code == data else {"Code": code, "Data": data}
    if pair.curves:
        account["Curves"] = " ".join(_sentences(pair.curves, experiment))
    return account


def score_conclusion(table: ScoreTable) -> str:
    return " ".join(scores.sentences(table.claims.conclusion, short_model_names(table)))


def score_small_print(table: ScoreTable) -> list[str]:
    return scores.sentences(table.claims.small_print, short_model_names(table))


def _sentences(claims: Claims, experiment: Experiment) -> list[str]:
    names = Names(experiment)
    return [curves.sentence(claim, names) for claim in claims]
