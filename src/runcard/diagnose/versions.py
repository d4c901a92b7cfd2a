"""Which releases of TRL may have written a log, so that a caveat on the others is left out."""

import re

from runcard.model.run import Run
from runcard.names.metrics import Vocabulary
from runcard.names.metrics.trainers import Trainer, trainers_of

Release = tuple[int, int]


def trl_release(run: Run) -> Release | None:
    found = re.match(r"(\d{1,4})\.(\d{1,4})\.", str(run.settings.get("trl_version", "")))
    return (int(found[1]), int(found[2])) if found else None


def may_be_trl(run: Run, vocabulary: Vocabulary) -> bool:
    trainers = trainers_of(vocabulary, "")
    return not trainers or Trainer.HUGGING_FACE in trainers or trl_release(run) is not None


def may_log_unweighted_sum(run: Run, vocabulary: Vocabulary) -> bool:
    release = trl_release(run)
    return (0, 27) <= release <= (0, 29) if release else may_be_trl(run, vocabulary)
