"""No rule may take the jump where the reward or the data changed for a gain or a collapse."""

from dataclasses import replace

from runcard.analyse.summary import Summary, summarise
from runcard.config.settings import Headline
from runcard.model.project import MeasuredRun
from runcard.model.run import Run, since_reward_changed


def since_last_change(run: Run, summary: Summary, headline: Headline) -> tuple[Run, Summary]:
    run = since_reward_changed(run, summary.vocabulary)
    since = summarise(MeasuredRun(run, summary.vocabulary, summary.usual_headline, summary.weights), headline)
    return run, replace(summary, metrics=since.metrics)
