"""From what is said around a score: whose it is, of how many items, and how it was measured."""

import re
from collections.abc import Sequence

from runcard.model.score import Subject
from runcard.names.benchmarks import split_in, words_of
from runcard.names.name import parse
from runcard.names.paths import parts_in
from runcard.read.scores.own import keys
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.own.row_shapes import Measure
from runcard.read.scores.own.values import (
    ROUNDING,
    SHORT_WORDS,
    Fields,
    figure_of,
    first_name,
    first_number,
    has_any,
    is_nested,
    whole_number,
)

_USUAL_SAMPLES = {1, 2, 3, 4, 5, 8, 10, 16, 32, 64, 128, 256}
_YEAR_FIRST = re.compile(r"(\d{4})[-/.]?(\d\d?)[-/.]?(\d\d?)(?:[T _-](\d\d?)[:-]?(\d\d)[:-]?(\d\d)?.*)?")


def said_in(fields: Fields, origin: Origin) -> Fields:
    """What an object says of its own scores, and of those further in."""
    said = {key: cell for key, cell in fields.items() if key in keys.CONTEXT and not is_nested(cell)}
    described = origin.key("n")
    if described and described in fields:
        said[keys.ITEM_COUNT[0]] = fields[described]
    return said


def context_within(outer: Fields, inner: Fields) -> Fields:
    """What is said further in replaces what is said further out, under whichever key."""
    if not outer:
        return inner
    replaced: set[str] = set()
    for synonyms in (keys.COUNTS, keys.BENCHMARK, keys.STEP):
        if has_any(inner, synonyms):
            replaced.update(synonyms)
    # A part has a count of its own, or none.
    if "subtask" in inner:
        replaced.update(keys.COUNTS)
    # A model around other models is what they were trained from.
    parent = first_name(outer, keys.MODEL) if has_any(inner, ("label", *keys.WEIGHTS)) else ""
    if parent:
        replaced.update(keys.MODEL)
    context = {key: cell for key, cell in outer.items() if key not in replaced} | dict(inner)
    if parent:
        context.setdefault("base_model", parent)
    if "label" in outer and outer["label"] != context["label"]:
        context["label"] = f"{outer['label']}/{inner['label']}"
    return context


def subject_of(context: Fields, label: str = "") -> Subject:
    checkpoint, model = first_name(context, keys.CHECKPOINT), first_name(context, keys.MODEL)
    is_path = "/" in checkpoint or "\\" in checkpoint
    weights = first_name(context, keys.ADAPTER) or (checkpoint if is_path else model)
    parent = first_name(context, keys.PARENT) or (model if model != weights else "")
    if label in keys.BEFORE_TRAINING and (is_path or first_name(context, keys.ADAPTER)):
        # A `base_accuracy` is not that of the trained weights that its file names.
        return Subject(parent, label=label)
    step, labels = first_number(context, keys.STEP), [first_name(context, keys.LABEL), label]
    if (numbered := _step_spelled(checkpoint)) is not None:
        step = numbered if step is None else step
    elif not is_path and checkpoint not in weights:
        labels.append(checkpoint)
    group = first_name(context, keys.GROUP)
    name = " ".join(filter(None, dict.fromkeys(labels))) or ("" if weights else group)
    return Subject(weights, parent, name, group, _training_seed(context, f"{weights}/{name}"), step)


def _step_spelled(checkpoint: str) -> int | None:
    """`40` or `checkpoint-40`."""
    name = parse(checkpoint)
    return name.step if name.is_only_a_step else whole_number(checkpoint)


def _training_seed(context: Fields, names: str) -> int | None:
    """A `seed` in a file of one evaluation is that of its sampling, unless the model is named after it."""
    if (stated := first_number(context, keys.TRAINING_SEED)) is not None:
        return stated
    seed = first_number(context, ["seed"])
    is_named = seed is not None and any(parse(part).seed == seed for part in parts_in(names))
    return seed if is_named else None


def counts_of(context: Fields, measures: Sequence[Measure]) -> tuple[int | None, int | None]:
    """Of items, and of the samples of each."""
    items = first_number(context, (*keys.ITEM_COUNT, *keys.TOTAL))
    stated, samples = first_number(context, keys.SAMPLES_PER_ITEM), first_number(context, keys.SAMPLE_COUNT)
    if not items:
        if samples and not stated and _counts_samples_of_one(samples, measures):
            return None, samples
        return samples or None, stated
    samples = samples or first_number(context, keys.TOTAL)
    if stated or not samples or samples == items:
        return items, stated
    if samples < items:
        return items, samples
    return items, None if samples % items else samples // items


def _counts_samples_of_one(count: int, measures: Sequence[Measure]) -> bool:
    """No share of 8 items is 0.43, and pass@8 needs 8 samples."""
    if count not in _USUAL_SAMPLES:
        return False
    for measure in measures:
        value, metric = measure.figure.value, measure.heading.metric
        share = value / 100 if value > 1 or measure.figure.is_percent else value
        is_of_whole_items = abs(share * count - round(share * count)) <= 10 * ROUNDING * count
        if metric.endswith(f"@{count}") or (metric in ("accuracy", "pass@1") and not is_of_whole_items):
            return True
    return False


def protocol_of(context: Fields, split: str, samples: int | None) -> dict[str, str]:
    stated = first_name(context, keys.PROTOCOL["split"])
    shots = first_number(context, keys.PROTOCOL["shots"])
    protocol = {
        "split": split or split_in(words_of(stated)) or stated.lower(),
        "shots": "" if shots is None else str(shots),
        "limit": str(first_number(context, keys.PROTOCOL["limit"]) or ""),
        "extractor": first_name(context, keys.PROTOCOL["extractor"]),
        "prompt": first_name(context, keys.PROTOCOL["prompt"]),
        "samples": str(samples) if samples and samples > 1 else "",
    }
    shown = {key: value for key, value in protocol.items() if SHORT_WORDS.fullmatch(value)}
    setup = first_name(context, [keys.SETUP])
    if all(map(SHORT_WORDS.fullmatch, setup.split(", "))):
        shown["setup"] = setup
    return shown


def date_of(context: Fields) -> tuple[float, ...]:
    """It sorts by time. Empty if there is none, or if it is as unclear as `03/05/2026`."""
    text = first_name(context, keys.DATE)
    if found := _YEAR_FIRST.fullmatch(text):
        return tuple(int(part or 0) for part in found.groups())
    seconds = figure_of(first_name(context, ["timestamp"]))
    return (seconds.value,) if seconds else ()


def with_k(metric: str, context: Fields, samples: int | None) -> str:
    """A vote is among all samples, but pass@k may be estimated from more than k."""
    k = whole_number(context.get("k")) or (None if metric == "pass@k" else samples)
    return f"{metric[:-1]}{k}" if k and metric.endswith("@k") else metric
