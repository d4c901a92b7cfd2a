"""The entries of the front matter that a reader sees."""

from runcard.read.manuscript import Field, Manuscript

# Any other may tell who, where or when.
_ABOUT_THE_WORK = frozenset({"title", "subtitle", "abstract", "summary", "description", "keywords", "tags"})


def shown_fields(manuscript: Manuscript, *, anonymous: bool) -> list[Field]:
    return [field for field in manuscript.fields if not anonymous or field.name.lower() in _ABOUT_THE_WORK]
