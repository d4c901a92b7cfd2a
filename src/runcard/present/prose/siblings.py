"""A run's place among its siblings, in words."""

from runcard.common.wording import code_span, listed
from runcard.compare.results import RunResult
from runcard.compare.siblings import Contrast, Placing, Sibling, Standing
from runcard.diagnose.rule import Finding, Severity
from runcard.names.hyperparameters import UNSET
from runcard.present.prose.labels import measure, setting_text
from runcard.present.prose.reasons import why_set_aside

_MOST_CONTRASTS = 4


def place_in(placing: Placing, standing: Standing, result: RunResult) -> str:
    """It follows the experiment's name."""
    rank = placing.rank
    why_left_out = why_set_aside(result, placing.experiment.rankings[0]) if placing.set_aside else ""
    if rank is None:
        return f"it is not ranked, since it {why_left_out}." if why_left_out else "no rank is claimed."
    basis = "benchmark scores" if rank.on_scores else measure(placing.experiment.rankings[0])
    subject = "its group of seeds" if standing.group.has_seeds else "it"
    sentence = f"{subject} ranks {_ordinal(rank.place)} of {rank.among} by {basis}"
    if not rank.is_tested:
        sentence += ", with no measure of the noise"
    elif rank.is_level:
        sentence += ", with no clear lead" if rank.place == 1 else ", and cannot be told from the first"
    if why_left_out and not rank.on_scores:
        return f"{sentence}. This seed is left out, since it {why_left_out}."
    return f"{sentence}."


def _ordinal(place: int) -> str:
    is_teen = place % 100 in (11, 12, 13)
    ending = "th" if is_teen else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place}{ending}"


def how_it_differs(sibling: Sibling) -> str:
    """It follows the sibling's name."""
    if not sibling.contrasts:
        return "No setting that is shown sets them apart."
    # Only a few are named, and another model or method says more than another batch size.
    ordered = sorted(sibling.contrasts, key=lambda contrast: not _is_choice(contrast))
    contrasts = listed([_contrast(contrast) for contrast in ordered], _MOST_CONTRASTS)
    return f"This run has {contrasts}.{' More may differ.' if sibling.is_partly_known else ''}"


def _is_choice(contrast: Contrast) -> bool:
    return all(isinstance(value, str) and value != UNSET for value in (contrast.here, contrast.there))


def _contrast(contrast: Contrast) -> str:
    setting = contrast.setting
    origin = setting.label.removeprefix(setting.name)
    values = f"{setting_text(contrast.here)} instead of {setting_text(contrast.there)}"
    return f"{code_span(setting.name)} {values}{origin}"


def lessons_for(finding: Finding, standing: Standing) -> str:
    """What the siblings add to the explanation of a finding."""
    attempts = standing.tried_in_vain.get(finding.id, ())
    in_vain = {attempt.sibling.group: attempt.sibling.contrasts[0] for attempt in attempts}
    sentences = []
    sound = standing.nearest_sound
    if sound and (finding.fate or finding.severity == Severity.ERROR):
        cleared = {contrast.setting.name for contrast in in_vain.values()}
        suspects = [contrast for contrast in sound.contrasts if contrast.setting.name not in cleared]
        if suspects:
            names = listed([code_span(contrast.setting.name) for contrast in suspects], _MOST_CONTRASTS)
            values = listed([setting_text(contrast.there) for contrast in suspects], _MOST_CONTRASTS)
            sentences.append(
                f"Look first at {names}: {code_span(sound.group.name)} has {values}, and stayed sound."
            )
    for group, contrast in in_vain.items():
        setting = f"{code_span(contrast.setting.name)} {setting_text(contrast.there)}"
        sentences.append(f"With {setting}, {code_span(group.name)} had the same trouble.")
    return " ".join(sentences)
