"""The contents list of a page, gathered while its template sets the headings."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Heading:
    id: str
    title: str
    # How many charts stand under it, if it is a section of metrics.
    charts: int


@dataclass(frozen=True)
class Contents:
    page: str
    headings: list[Heading] = field(default_factory=list)

    def add(self, slug: str, title: str, charts: int = 0) -> str:
        """Returns the id for the heading."""
        heading = Heading(f"{self.page}--{slug}", title, charts)
        self.headings.append(heading)
        return heading.id
