"""What is known of a file before it is opened."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath

from runcard.common.errors import RuncardError
from runcard.config.settings import ScoreFile
from runcard.names.benchmarks import benchmark_in_path, words_of
from runcard.names.metrics.headings import names_model
from runcard.names.metrics.scores import spelled

KEY_SETTINGS = ("score", "n", "items", "correct")
_OF_SCORES = {"benchmark", "benchmarks", "scores", "accuracy", "accuracies", "leaderboard"}
_OF_RESULTS = {
    *_OF_SCORES,
    *("result", "results", "eval", "evals", "evaluation", "evaluations", "predictions", "preds", "graded"),
}
_OF_SWEEPS = {"sweep", "sweeps", "ablation", "ablations", "tuning", "grid", "comparison"}
_OF_SUMMARIES = {"result", "results", "metrics", "summary", "scores"}
_OF_ANALYSES = re.compile(r"\b(audits?|diagnostics?|(failure|error) (analysis|modes|taxonomy))\b")
_OF_ANY_MODEL = {"model", "run", "best", "last", "final", "seed"}
_OF_TRAINING_ITEMS = re.compile(
    r"^train (set |split )?(scores|predictions|preds)$|^train ?\d*k? pseudo|^pseudo labels"
)
_OF_DATA = {"data", "dataset", "datasets"}
_OF_TRAINING = {"train", "training", "rollout", "rollouts", "history", "log", "progress"}


class NoScores(RuncardError):
    """A sound file that looks like results, and gives no score."""


@dataclass(frozen=True)
class Origin:
    path: Path
    # From the runs folder on, with that folder's name.
    place: PurePath
    described: ScoreFile | None = None
    # The author has pointed at this very file, so it need not prove that it holds scores.
    is_asked_for: bool = False

    @cached_property
    def benchmark(self) -> str:
        return benchmark_in_path(self.place)

    @cached_property
    def speaks_of_results(self) -> bool:
        return not _OF_RESULTS.isdisjoint(words_of(str(self.place)))

    @cached_property
    def speaks_of_scores(self) -> bool:
        return not _OF_SCORES.isdisjoint(words_of(self.place.stem))

    @cached_property
    def speaks_of_sweep(self) -> bool:
        return not _OF_SWEEPS.isdisjoint(words_of(self.place.stem))

    @cached_property
    def names_results_of_a_model(self) -> bool:
        """As `eval_base.json` and `sft/metrics.json` do."""
        words = words_of(" ".join(self.place.with_suffix("").parts[1:][-2:]))
        is_of_results = self.speaks_of_results or self.is_summary_of_folder or "metrics" in words
        return is_of_results and any(names_model(word) for word in words if word not in _OF_ANY_MODEL)

    @cached_property
    def speaks_of_training_items(self) -> bool:
        """As `train_predictions.jsonl` and `pseudo_labels/summary.json` do."""
        names = (self.place.stem, *self.place.parts[1:-1][-1:])
        return any(_OF_TRAINING_ITEMS.search(" ".join(words_of(name))) for name in names)

    @cached_property
    def speaks_of_analysis(self) -> bool:
        return bool(_OF_ANALYSES.search(" ".join(words_of(self.place.stem))))

    @cached_property
    def is_summary_of_folder(self) -> bool:
        """As `runs/a/metrics.json` is: only its folder can say whose it is."""
        words = set(words_of(self.place.stem)) - {"final", "test", "eval"}
        has_folder = any(not _OF_RESULTS.issuperset(words_of(part)) for part in self.place.parts[1:-1])
        return bool(words) and words <= _OF_SUMMARIES and has_folder and not self.speaks_of_data

    @cached_property
    def speaks_of_training(self) -> bool:
        words = {*words_of(self.place.stem), self.place.parent.name.lower()} - {"log"}
        return not _OF_TRAINING.isdisjoint(words) and _OF_RESULTS.isdisjoint(words)

    @cached_property
    def speaks_of_data(self) -> bool:
        """It lies in a folder of data sets, and nothing below that says otherwise."""
        for part in reversed(self.place.with_suffix("").parts[1:]):
            if not _OF_RESULTS.isdisjoint(words_of(part)) and part.lower() != "eval":
                return False
            if part.lower() in _OF_DATA:
                return True
        return False

    def key(self, setting: str) -> str | None:
        """The key that the author gives for `score`, `n`, `items` or `correct`, as `spelled` gives it."""
        return spelled(getattr(self.described, setting, None) or "") or None

    def path_to(self, setting: str) -> list[str]:
        """The same as it is written, and split where it leads through objects: `metrics.hit.all`."""
        return (getattr(self.described, setting, None) or "").split(".")
