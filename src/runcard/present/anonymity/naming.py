"""What an anonymous report calls its runs, groups, models, experiments and files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from runcard.compare.naming import Naming
from runcard.compare.results import Differences, Origin, Varied
from runcard.names.hyperparameters import LISTED


class AnonymousNaming(Naming):
    hides_author = True

    def run(self, name: str, number: int) -> str:
        return f"Run {number}"

    def group(self, name: str, number: int) -> str:
        return f"Group {number}"

    def place(self, name: str) -> str:
        return ""

    def experiment(self, groups: Sequence[str], number: int) -> str:
        return f"Experiment {number}"

    def model(self, name: str, number: int) -> str:
        return f"Model {number}"

    def base_model(self, name: str) -> str:
        return "Base model"

    def seed(self, name: str, model: str) -> str:
        return model

    def file(self, source: str, number: int) -> str:
        return f"file {number}"

    def settings(self, differences: Differences) -> Differences:
        """Without free text: the name of a run, or of an unlisted setting, may hold any word."""
        kept = [setting for setting in differences.varied if _is_harmless(setting)]
        names = {setting.name for setting in kept}
        hidden = [setting.name for setting in differences.varied if setting.name not in names]
        varied = [setting if setting.follows in names else replace(setting, follows=None) for setting in kept]
        withheld = [name if name in LISTED else None for name in (*hidden, *differences.withheld)]
        return replace(differences, varied=tuple(varied), withheld=tuple(withheld))

    def aliases(self, shown: Mapping[str, str]) -> dict[str, str]:
        """The author wrote with the project's names in mind, even one that happens to be "Run 2"."""
        return dict(shown)


def _is_harmless(setting: Varied) -> bool:
    has_text = any(isinstance(value, str) for value in setting.by_group.values())
    return setting.name in LISTED and (setting.origin == Origin.SETTINGS or not has_text)
