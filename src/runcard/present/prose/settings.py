"""How the groups of an experiment differ in their settings, their code and their data, in words."""

from runcard.common.wording import capital, code_span, counted, listed
from runcard.compare.claims.side_by_side import CODE, DATA
from runcard.compare.results import Differences, Experiment, Group, Varied
from runcard.model.claim import Caveat, Claim, ClaimKind
from runcard.present.prose.labels import MOST_NAMED, MOST_SETTINGS_NAMED, Names, setting_text

_MOST_VALUES_NAMED = 6


def what_was_varied(experiment: Experiment) -> str:
    differences, names = experiment.differences, Names(experiment)
    if len(experiment.groups) == 1:
        return ""
    sentences = []
    if varied := [_with_values(setting, differences.varied) for setting in differences.independent]:
        sentences.append(f"Varied: {'; '.join(varied)}.")
    if hidden := _withheld(list(differences.withheld)):
        sentences.append(f"The runs{' also' if varied else ''} differ in {hidden}.")
    if len(differences.unknown) == len(experiment.groups):
        sentences.append(
            f"No settings were found for these runs, so {'more' if sentences else 'anything'} may differ."
        )
    elif differences.unknown:
        unknown = listed([names.plain(group.name) for group in differences.unknown], MOST_NAMED)
        sentences.append(f"Few or no settings were found for {unknown}.")
    return " ".join(sentences) or "Their saved settings show no difference."


def _with_values(setting: Varied, varied: tuple[Varied, ...]) -> str:
    values = sorted(set(setting.by_group.values()), key=lambda value: (isinstance(value, str), value))
    shown = f"{len(values)} values"
    if len(values) <= _MOST_VALUES_NAMED:
        shown = ", ".join(map(setting_text, values))
    text = f"{code_span(setting.name)}{_origin(setting)} ({shown})".replace(") (", ": ")
    followers = [code_span(other.name) for other in varied if other.follows == setting.name]
    return f"{text}, together with {listed(followers, _MOST_VALUES_NAMED)}" if followers else text


def _origin(setting: Varied) -> str:
    return setting.label.removeprefix(setting.name)


def _withheld(names: list[str | None]) -> str:
    hidden = [code_span(name) for name in names if name]
    if unnamed := names.count(None):
        hidden.append(counted(unnamed, "unlisted setting"))
    return f"{listed(hidden, MOST_SETTINGS_NAMED)}, whose values are not shown" if hidden else ""


def what_changed(differences: Differences, old: Group, new: Group) -> str:
    """Between two groups. Code and data are told apart from it."""
    changes = []
    for setting in differences.varied:
        if not _is_a_record(setting.name):
            before, after = (setting_text(setting.by_group.get(group.id)) for group in (old, new))
            changes.append(f"{code_span(setting.name)} {before} → {after}{_origin(setting)}")
    sentences = [f"{listed(changes, MOST_SETTINGS_NAMED)}."] if changes else []
    if hidden := _withheld([name for name in differences.withheld if not _is_a_record(name)]):
        sentences.append(f"They{' also' if changes else ''} differ in {hidden}.")
    if len(differences.unknown) == 2:
        sentences.append("No saved settings were found for either.")
    elif differences.unknown:
        sentences.append(f"Few or no saved settings were found for {differences.unknown[0].name}.")
    return " ".join(sentences) or "The saved ones show no difference."


def _is_a_record(name: str | None) -> bool:
    return name is not None and name.startswith((CODE, DATA))


def recorded(claim: Claim[tuple[str, ...]], differences: Differences) -> str:
    if claim.kind == ClaimKind.RECORDS_MISSING:
        return "Not recorded."
    if claim.kind == ClaimKind.ONE_RECORD_MISSING:
        return "Not recorded for both."
    sentence = "The same, as far as recorded."
    if claim.kind == ClaimKind.RECORDS_DIFFER:
        changed = dict.fromkeys(_record_in_words(name, differences) for name in claim.evidence)
        sentence = f"{capital(listed(list(changed)))} changed."
    if Caveat.UNCOMMITTED_CHANGES in claim.caveats:
        return f"{sentence} There were uncommitted changes, which are not known."
    return sentence


def _record_in_words(name: str, differences: Differences) -> str:
    """A function is named only where the differences name it too."""
    if name == DATA:
        return "the fingerprint"
    function = name.removeprefix("code.reward.")
    if function == name:
        return "the commit"
    return f"the source of {code_span(function)}" if name in differences.names else "a reward function"
