"""The one step between the analysis and all that shows it: it masks every string of a report.

It goes by no list of what is shown, so a new field or page is masked without a word here.
"""

import base64
import json
import re
import zlib
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from runcard.common.masking import (
    ANY_MASK,
    MASK,
    Kind,
    Secret,
    covered,
    credentials_in,
    numbered_mask,
    secrets_in,
)
from runcard.compare.results import Report, RunResult
from runcard.config.settings import REPORT_FILE
from runcard.model.notice import Code, Notice
from runcard.model.project import Project
from runcard.present.charts.pack import deflated
from runcard.present.pages.page_data import PageDataByRun
from runcard.present.strings import rewritten, strings_in
from runcard.present.understanding.facts import Understanding, of_project
from runcard.read.manuscript import Manuscript

# Fields that are only compared or searched for, and must stay as they are for that. A setting's value is
# shown only through `hyperparameters.showable`, which refuses one that holds a secret.
_NEVER_SHOWN = ("private", "hidden_runs")
_SETTINGS = ("all_settings", "facts")
# A pack repeats, compressed, strings that stand elsewhere in the report.
_PACK = "packed"
_NOT_SEARCHED = (*_NEVER_SHOWN, *_SETTINGS, _PACK)
# No pattern reaches across it.
_BETWEEN_TEXTS = "\n\0\n"
_DIRECTIVE = re.compile(r"\{\{.*?\}\}")
_WORD = re.compile(r"[A-Za-z\d]+")
# Where a digit meets a letter, or a capital follows a small letter. Words have few such turns.
_TURN = re.compile(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])")
_FEWEST_TURNS, _SHORTEST_RANDOM = 4, 12
# So many characters of a random word are known for a piece of it, and a whole secret from so many.
_PIECE, _SHORTEST_WHOLE = 8, 6
_MASKED = Code(
    "masked", f"What looks like {{what}} in {{subject}} is shown as {MASK}. The file itself still holds it."
)
_LONG_WORD = re.compile(rf"[A-Za-z\d]{{{_PIECE},}}")


@dataclass(frozen=True)
class Publishable:
    """The report's warnings, and those of its runs, say where something was masked."""

    report: Report
    data_by_run: PageDataByRun
    manuscript: Manuscript | None


def publishable(report: Report, data_by_run: PageDataByRun, manuscript: Manuscript | None) -> Publishable:
    settings = [result.run.all_settings for result in report.results]
    # The title is the author's, like `report.md`, and may keep an address.
    untitled = replace(report, title="")
    texts = strings_in((untitled, data_by_run, [list(facts) for facts in settings]), skipped=_NOT_SEARCHED)
    found = _secrets_by_text(texts)
    typed = [report.title, manuscript.title or "", manuscript.text] if manuscript else [report.title]
    masks = _Masks(found, _names(report), [*typed, *_assignments(settings)])

    secrets = {text: within for text in texts if (within := masks.secrets_in(text))}
    shown = {text: covered(text, within) for text, within in secrets.items()}
    # An id names files and anchors, which take no brackets.
    shown |= {name: ANY_MASK.sub(r"\1", shown[name]) for name in _ids(report) if name in shown}
    by_run, warnings = _warnings(report, secrets)
    title = masks.in_authors_text(report.title)
    shown_manuscript = manuscript and _masked_manuscript(manuscript, masks)
    if shown_manuscript != manuscript:
        warnings.append(mask_warning(REPORT_FILE))
    elif title != report.title:
        warnings.append(mask_warning("the title"))

    # A warning may name a file.
    warnings = [replace(warning, subject=shown.get(warning.subject, warning.subject)) for warning in warnings]
    untitled = replace(untitled, warnings=(*report.warnings, *warnings))
    if shown or by_run:
        untitled, data_by_run = _rewritten(untitled, data_by_run, shown, by_run)
    return Publishable(replace(untitled, title=title), data_by_run, shown_manuscript)


def publishable_understanding(project: Project) -> Understanding:
    """Masked as a report is. All of the project is searched, since a secret may be known only elsewhere."""
    understood = of_project(project)
    runs = [measured.run for measured in project.runs.values()]
    settings = [run.all_settings for run in runs]
    found = _secrets_by_text(strings_in((understood, project), skipped=_NOT_SEARCHED))
    names = [*project.runs, *understood.groups, *understood.experiments]
    names += [name for scores in understood.scores for name in (scores.model, scores.source)]
    masks = _Masks(found, names, list(_assignments(settings)))
    secrets = {text: masks.secrets_in(text) for text in strings_in(understood)}
    shown = {text: covered(text, within) for text, within in secrets.items() if within}
    return rewritten(understood, shown, {})


def mask_warning(where: str, kinds: Collection[Kind] = (Kind.CREDENTIAL,)) -> Notice:
    return _MASKED.notice(where, what=" or ".join(sorted(kinds)))


def _secrets_by_text(texts: Sequence[str]) -> dict[str, list[Secret]]:
    """One search of all the texts together is far quicker than one of each."""
    starts = [0, *accumulate(len(text) + len(_BETWEEN_TEXTS) for text in texts)]
    suspects: set[str] = set()
    for secret in secrets_in(_BETWEEN_TEXTS.join(texts)):
        first, last = bisect_right(starts, secret.start) - 1, bisect_right(starts, secret.stop - 1)
        suspects.update(texts[first:last])
    return {text: secrets_in(text) for text in texts if text in suspects}


def _names(report: Report) -> list[str]:
    """What must stay distinct, in the report's order."""
    names = [name for result in report.results for name in (result.run.name, result.original_name)]
    names += [group.name for group in report.groups]
    names += [experiment.name for experiment in report.experiments]
    names += [key for result in report.results for key in (*result.run.series, *result.run.all_settings)]
    for evaluation in report.benchmarks.evaluations:
        score = evaluation.score
        names += [evaluation.model, score.benchmark, score.metric, score.source]
    return names


def _ids(report: Report) -> list[str]:
    score_tables = report.benchmarks.every_table
    models = [model for score_table in score_tables for model in score_table.models]
    named: tuple[Any, ...] = (
        *report.results,
        *report.groups,
        *report.experiments,
        *score_tables,
        *models,
    )
    return [item.id for item in named]


def _assignments(settings: Sequence[Mapping[str, object]]) -> set[str]:
    """A setting's name may show its value to be a credential, which may stand bare elsewhere."""
    return {
        f"{name}={value}" for facts in settings for name, value in facts.items() if isinstance(value, str)
    }


class _Masks:
    """Knows a secret again where it has lost its context, its case, its punctuation or an end."""

    def __init__(
        self, found: Mapping[str, list[Secret]], names: Sequence[str], others: Sequence[str]
    ) -> None:
        self._found = found
        credentials = {
            text[secret.start : secret.stop]
            for text, secrets in (*found.items(), *_secrets_by_text(others).items())
            for secret in secrets
            if secret.kind is Kind.CREDENTIAL
        }
        words = {word for value in credentials for word in _WORD.findall(value) if _is_random(word)}
        self._pieces = {piece for word in words for piece in _pieces_of(word.lower())}
        # Those in names are numbered, so that names which differ in nothing else stay apart.
        self._in_names: dict[str, Secret] = {}
        for name in names:
            plain = found.get(name, [])
            for secret in (*plain, *self._random_words(name, plain)):
                numbered = replace(secret, shown_as=numbered_mask(len(self._in_names) + 1))
                self._in_names.setdefault(name[secret.start : secret.stop], numbered)
        # A password that is a plain word is no secret where that word stands alone.
        wholes = [value for value in self._in_names if len(value) >= _SHORTEST_WHOLE and not value.isalpha()]
        self._respelled = {value: _respelled(value) for value in wholes if _WORD.search(value)}

    def secrets_in(self, text: str, plain: Sequence[Secret] | None = None) -> list[Secret]:
        """`plain` are those that the text shows by itself, if it was not among those searched."""
        plain = self._found.get(text, ()) if plain is None else plain
        secrets = [self._numbered(text, secret) for secret in plain]
        for value, pattern in self._respelled.items():
            known = self._in_names[value]
            secrets += [
                replace(known, start=match.start(), stop=match.end()) for match in pattern.finditer(text)
            ]
        return secrets + [self._numbered(text, secret) for secret in self._random_words(text, secrets)]

    def in_authors_text(self, text: str, start: int = 0) -> str:
        """An address stays, but for one by which a directive names something."""
        directives = [match.span() for match in _DIRECTIVE.finditer(text)]
        secrets = [
            secret
            for secret in self.secrets_in(text, credentials_in(text))
            if secret.kind is Kind.CREDENTIAL
            or any(first < secret.start < last for first, last in directives)
        ]
        return covered(text, secrets, start)

    def _numbered(self, text: str, secret: Secret) -> Secret:
        known = self._in_names.get(text[secret.start : secret.stop], secret)
        return replace(secret, shown_as=known.shown_as)

    def _random_words(self, text: str, known: Sequence[Secret]) -> Iterator[Secret]:
        """The words that hold a piece of a credential, unless `known` cover nearly all of them."""
        for match in _LONG_WORD.finditer(text) if self._pieces else ():
            word = match[0].lower()
            if self._pieces.isdisjoint(_pieces_of(word)):
                continue
            overlaps = [min(secret.stop, match.end()) - max(secret.start, match.start()) for secret in known]
            if len(word) - max([0, *overlaps]) >= _PIECE:
                yield Secret(*match.span(), Kind.CREDENTIAL)


def _pieces_of(word: str) -> Iterator[str]:
    return (word[at : at + _PIECE] for at in range(len(word) - _PIECE + 1))


def _is_random(word: str) -> bool:
    return len(word) >= _SHORTEST_RANDOM and len(_TURN.findall(word)) >= _FEWEST_TURNS


def _respelled(value: str) -> re.Pattern[str]:
    words = r"[\W_]{1,3}".join(_WORD.findall(value))
    return re.compile(rf"(?<![a-z\d]){words}(?![a-z\d])", re.I)


def _masked_manuscript(manuscript: Manuscript, masks: _Masks) -> Manuscript:
    fields = [
        replace(
            field,
            name=masks.in_authors_text(field.name),
            value=masks.in_authors_text(f"{field.name}: {field.value}", start=len(field.name) + 2),
        )
        for field in manuscript.fields
    ]
    return replace(
        manuscript,
        title=manuscript.title and masks.in_authors_text(manuscript.title),
        fields=tuple(fields),
        text=masks.in_authors_text(manuscript.text),
        body=masks.in_authors_text(manuscript.body),
    )


def _warnings(
    report: Report, secrets: Mapping[str, list[Secret]]
) -> tuple[dict[RunResult, list[Notice]], list[Notice]]:
    """Those of each run, and those of the whole report."""

    def kinds_in(part: object) -> set[Kind]:
        texts = strings_in(part, skipped=_NOT_SEARCHED) if secrets else []
        return {secret.kind for text in texts for secret in secrets.get(text, ())}

    def told(kinds_by_place: Mapping[str, set[Kind]]) -> list[Notice]:
        return [mask_warning(place, kinds) for place, kinds in kinds_by_place.items() if kinds]

    by_run = {}
    for result in report.results:
        run = result.run
        places = {
            "the run's name or path": kinds_in((run.name, run.source)),
            "a metric's name": kinds_in(list(run.series)),
            "the log's error": kinds_in(run.crash),
            "notes.md": kinds_in(run.notes),
            "the saved completions": kinds_in(result.summary.writing) | run.masked_in_completions,
        }
        if warnings := told(places):
            by_run[result] = warnings
    places = {item.source: kinds_in(item) for item in (*report.skipped, *report.unused)}
    scores = [evaluation.score for evaluation in report.benchmarks.evaluations]
    warnings = told(places | {"a file of scores": kinds_in(scores)})
    return by_run, warnings


def _rewritten(
    report: Report,
    data_by_run: PageDataByRun,
    shown: Mapping[str, str],
    warnings: Mapping[RunResult, list[Notice]],
) -> tuple[Report, PageDataByRun]:
    def with_masked_names(facts: Any) -> Any:
        if not isinstance(facts, dict):
            return rewritten(facts, shown, {})
        return facts if shown.keys().isdisjoint(facts) else {shown.get(k, k): v for k, v in facts.items()}

    special: dict[str, Callable[[Any], Any]] = {name: lambda value: value for name in _NEVER_SHOWN}
    special |= dict.fromkeys(_SETTINGS, with_masked_names)
    special[_PACK] = lambda pack: _repacked(pack, shown)
    swapped = []
    for result, added in warnings.items():
        run = replace(result.run, warnings=tuple(dict.fromkeys((*result.run.warnings, *added))))
        swapped.append((result.run, rewritten(run, shown, special)))
    return rewritten((report, data_by_run), shown, special, swapped)


def _repacked(pack: str, shown: Mapping[str, str]) -> str:
    """A pack is a line of JSON, which in a pack of curves is followed by their arrays."""
    line, line_end, arrays = zlib.decompress(base64.b64decode(pack)).partition(b"\n")
    old = json.loads(line)
    new = rewritten(old, shown, {})
    if new is old:
        return pack
    from runcard.present.pages.samples import packed

    return (
        deflated(json.dumps(new, separators=(",", ":")).encode() + line_end + arrays)
        if line_end
        else packed(new)
    )
