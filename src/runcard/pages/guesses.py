"""What a run's page says about keys whose meaning is not certain."""

from runcard.analysis.summary import Summary
from runcard.metrics.assigned import assigning_line, escaped, role_name
from runcard.metrics.roles import Kind, Role
from runcard.settings import SETTINGS_FILE
from runcard.wording import uncapital


def guesses(summary: Summary) -> list[tuple[str, str]]:
    """For each guessed role, its line in the settings and its name in words."""
    found = []
    for meaning in summary.vocabulary.meanings.values():
        if meaning.guessed and meaning.role:
            name = meaning.label if meaning.role != Role.FUNCTION else f"Reward function {meaning.function}"
            if meaning.role == Role.FUNCTION and meaning.split:
                name += ", in evaluation"
            found.append((assigning_line(meaning.key, role_name(meaning.role)), f"({uncapital(name)})"))
    return found


def naming_hint(summary: Summary) -> str:
    """Empty unless the verdict rests on a guess, or lacks the metric that it should rest on."""
    vocabulary = summary.vocabulary
    headline = vocabulary.meanings[summary.headline] if summary.headline else None
    if headline and headline.guessed and headline.role:
        what = "a reward function" if headline.function else f"the {uncapital(headline.label)}"
        return (
            f"`{escaped(headline.key)}` is taken for {what}, by its name. To correct that, see Checks below."
        )
    if vocabulary.reinforcement:
        if any(meaning.role == Role.REWARD for meaning in vocabulary.meanings.values()):
            return ""
        line = assigning_line(vocabulary.likely_key(Role.REWARD) or "KEY", role_name(Role.REWARD))
        return (
            "The keys suggest reinforcement learning, where the loss is no measure of progress, but none "
            f"is known as the reward. To name it, add a line such as `{line}` under `[metrics]` in "
            f"{SETTINGS_FILE}."
        )
    if vocabulary.kind == Kind.OTHER and not summary.direction:
        line = assigning_line(summary.headline or "KEY", role_name(Role.REWARD))
        return (
            f"No key is known as a reward or a loss. To name one, add a line such as `{line}` or "
            f'`= "loss"` under `[metrics]` in {SETTINGS_FILE}.'
        )
    return ""
