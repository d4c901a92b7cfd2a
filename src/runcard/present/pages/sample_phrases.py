"""A filter of the viewer for each phrase that the page names, which finds what the page counted."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from runcard.analyse.text.grams import Wording
from runcard.analyse.text.matching import holds
from runcard.diagnose.quotes import placement
from runcard.model.completion import Completion
from runcard.present.pages.sample_groups import Group
from runcard.present.pages.sample_links import BONUS_FILTER, wording_filter

if TYPE_CHECKING:
    from runcard.analyse.text.writing import Writing


@dataclass(frozen=True)
class PhraseFilter:
    key: str
    wording: Wording
    only_wrong: bool = False

    @property
    def label(self) -> str:
        place = "in a wrong answer" if self.only_wrong else placement(self.wording)
        return f"“{self.wording.text}” {place}".strip()

    def finds(self, group: Group, completion: Completion) -> bool:
        if self.only_wrong and group.scoring.is_right(completion) is not False:
            return False
        return holds(completion.text, self.wording)


def phrase_filters(writing: "Writing") -> list[PhraseFilter]:
    filters = [PhraseFilter(wording_filter(at), wording) for at, wording in enumerate(writing.wordings)]
    if bonus := writing.bonus:
        filters.append(PhraseFilter(BONUS_FILTER, Wording(bonus.tag, bonus.tag), only_wrong=True))
    return filters
