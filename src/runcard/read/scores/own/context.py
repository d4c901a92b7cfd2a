"""From what is said around a score: whose it is, of how many items, and how it was measured."""

import re
from collections.abc import Sequence

from runcard.model.score import Subject
from runcard.names.benchmarks import split_in, words_of
from runcard.read.scores.own import keys
from runcard.read.scores.own.entries import Measure
from runcard.read.scores.own.values import Fields, first_name, first_number, whole_number

_STEP = re.compile(r"(?:(?:checkpoint|ckpt|(?:global_)?step|iter)[-_ ]?)?(\d{1,15})(?:\.0)?", re.I)
_USUAL_SAMPLES = {2, 3, 4, 5, 8, 10, 16, 32, 64, 128, 256}
# Scores are often saved with three decimals, or one in percent.
ROUNDING = 0.00051
_SHORT_WORDS = re.compile(r"[\w#+. -]{1,40}")


def subject_of(context: Fields, label: str = "") -> Subject:
    checkpoint, model = first_name(context, keys.CHECKPOINT), first_name(context, keys.MODEL)
    step = first_number(context, keys.STEP)
    is_path = bool(re.search(r"[/\\]", checkpoint))
    weights = first_name(context, keys.ADAPTER) or (checkpoint if is_path else "") or model
    parent = first_name(context, keys.PARENT) or (model if model != weights else "")
    labels = [first_name(context, keys.LABEL), label]
    if numbered := _STEP.fullmatch(checkpoint):
        step = int(numbered[1]) if step is None else step
    elif not is_path and checkpoint not in weights:
        labels.append(checkpoint)
    group = first_name(context, keys.GROUP)
    name = " ".join(filter(None, labels)) or ("" if weights else group)
    return Subject(weights, parent, name, group, _training_seed(context, f"{weights} {name}"), step)


def _training_seed(context: Fields, names: str) -> int | None:
    """A `seed` in a file of one evaluation is that of its sampling, unless the model is named after it."""
    if (stated := first_number(context, keys.TRAINING_SEED)) is not None:
        return stated
    seed = first_number(context, ["seed"])
    return seed if seed is not None and re.search(rf"(seed|_s)[-_=]?{seed}(?!\d)", names, re.I) else None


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
    if count != 1 and count not in _USUAL_SAMPLES:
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
        "samples": str(samples) if samples and samples > 1 else "",
    }
    return {key: value for key, value in protocol.items() if _SHORT_WORDS.fullmatch(value)}


def with_k(metric: str, context: Fields, samples: int | None) -> str:
    """A vote is among all samples, but pass@k may be estimated from more than k."""
    k = whole_number(context.get("k")) or (None if metric == "pass@k" else samples)
    return f"{metric[:-1]}{k}" if k and metric.endswith("@k") else metric
