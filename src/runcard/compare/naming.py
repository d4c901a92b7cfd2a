"""What a report calls the things that the author has not named in `runcard.toml`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from runcard.common.wording import listed
from runcard.names.paths import with_home_elided

if TYPE_CHECKING:
    from runcard.compare.results import Differences


class Naming:
    """By the names that they have in the project. Presenting may give `compare` another naming.

    A `number` is the place among its kind, from 1.
    """

    # Then nothing that the author typed may show who or where they are.
    hides_author = False

    def run(self, name: str, number: int) -> str:
        return name

    def group(self, name: str, number: int) -> str:
        return name

    def place(self, name: str) -> str:
        """Of the folder or table in which an experiment lies. Empty if it is not to go by that."""
        return name

    def experiment(self, groups: Sequence[str], number: int) -> str:
        """One of several, for which its place has no name."""
        return listed(groups) if len(groups) < 3 else f"Experiment {number}"

    def model(self, name: str, number: int) -> str:
        """One that has scores and no run."""
        return name

    def base_model(self, name: str) -> str:
        return name

    def seed(self, name: str, model: str) -> str:
        """One of those that are pooled as `model`."""
        return name

    def file(self, source: str, number: int) -> str:
        return with_home_elided(source)

    def settings(self, differences: "Differences") -> "Differences":
        """As far as they may be told."""
        return differences

    def aliases(self, shown: Mapping[str, str]) -> dict[str, str]:
        """The names of the project by which an author may mean what is shown under another."""
        # A display name may be another run's own.
        in_use = set(shown.values())
        return {name: shown_as for name, shown_as in shown.items() if name not in in_use}
