"""What a sentence calls a run or a model whose name is a path."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from runcard.common.wording import code_span
from runcard.compare.results import Group, Report
from runcard.compare.score_results import Model
from runcard.names.metrics import role_of
from runcard.names.name import label_of, parse
from runcard.names.paths import is_container
from runcard.names.words import pieces_in

# Characters. A longer name is left to a link where the sentence can do without it.
SHORT_NAME = 28
# A name that ends in one of these is that of a file, and not of what was trained.
_OF_A_FILE = frozenset({"metrics", "history", "summary", "log", "logs", "results", "curve", "curves"})
_OF_PLOTS = frozenset({"analysis", "plots", "figures", "learning", "step", "steps"})
_VERSION = re.compile(r"v\d+", re.I)


def short_names(groups: Sequence[Group], models: Sequence[Model] = ()) -> dict[str, str]:
    """By the name that the report shows. No two runs, groups or models get the same."""
    runs = {member.run.name: member.original_name for group in groups for member in group.members}
    short = _shortened(runs) | _shortened({group.name: group.original_name for group in groups})
    others = {model.name: model.original_name for model in models if not model.group_id}
    taken = {*short.values(), *others}
    of_others = _shortened(others, keeps_last=True)
    return short | {name: text for name, text in of_others.items() if text not in taken}


def with_short_names(text: str, report: Report) -> str:
    """For a sentence that has its names in code spans."""
    if "`" not in text:
        return text
    for name, short in short_names(report.groups, report.benchmarks.models).items():
        text = text.replace(code_span(name), code_span(short))
    return text


def _shortened(originals: Mapping[str, str], *, keeps_last: bool = False) -> dict[str, str]:
    """A name that the author chose stays whole. With `keeps_last`, a path ends in the model's own name."""
    uses = Counter(part for name in originals for part in set(name.split("/")))
    short = {}
    for name, original in originals.items():
        parts = name.split("/")
        unique = [part for part in parts if uses[part] == 1 and any(map(str.isalpha, part))]
        if name != original:
            short[name] = name
        elif not unique:
            telling = [part for part in parts if uses[part] < len(originals) and _label(part)]
            short[name] = "/".join(telling) or name
        elif keeps_last and parts[-1] not in unique and _label(parts[-1]):
            short[name] = f"{_best_of(unique)}/{parts[-1]}"
        else:
            short[name] = _best_of(unique)
    taken = Counter(short.values())
    return {name: text if taken[text] == 1 else name for name, text in short.items()}


def _best_of(parts: Sequence[str]) -> str:
    """The innermost that names anything. If that is long, a folder whose words it only adds to."""
    labels = list(filter(None, map(_label, parts)))
    # A version alone, as of `analysis_v1`, says less than any folder around it.
    *outer, inner = [label for label in labels if not _VERSION.fullmatch(label)] or labels or [parts[-1]]
    if len(inner) > SHORT_NAME:
        for folder in reversed(outer):
            if set(parse(folder).words) < set(parse(inner).words):
                return folder
    return inner


@lru_cache(maxsize=16_384)
def _label(part: str) -> str:
    """`dpo` of `dpo_train_metrics`. Empty for `training_history`, `reward_curve` or `analysis_step20`."""
    label = label_of(part, _OF_A_FILE | _OF_PLOTS)
    is_of_a_file = not _OF_A_FILE.isdisjoint(pieces_in(part)[-1:]) or _VERSION.fullmatch(label)
    if not is_of_a_file and (label or part.isdigit()) and not is_container(part):
        return part
    return label if any(map(str.isalpha, label)) and not role_of(label) else ""
