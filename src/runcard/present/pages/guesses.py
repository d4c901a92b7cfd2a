"""What a run's page says about the meanings and the headline that were chosen for it."""

from runcard.analyse.summary import Summary
from runcard.common.wording import from_to, uncapital
from runcard.config.settings import SETTINGS_FILE
from runcard.names.metrics.assigned import assigning_line, escaped, role_name
from runcard.names.metrics.roles import Kind, Role


def guesses(summary: Summary) -> list[tuple[str, str]]:
    """For each guessed role, its line in the settings and its name, unless the key says as much."""
    found = []
    for meaning in summary.vocabulary.meanings.values():
        if meaning.guessed and meaning.role:
            name = "" if meaning.function else f"({uncapital(meaning.label)})"
            found.append((assigning_line(meaning.key, role_name(meaning.role)), name))
    return found


def passed_over(summary: Summary) -> str:
    """Why the run is not judged by the score that one would expect."""
    usual = summary.usual_headline
    if summary.headline is None or usual is None or usual == summary.headline:
        return ""
    metric = summary.metrics[usual]
    return (
        f"`{escaped(usual)}` showed little or no trend ({from_to(metric.early.value, metric.late.value)}), "
        f"so the verdict goes by `{escaped(summary.headline)}`."
    )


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
