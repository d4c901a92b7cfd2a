"""The scores that one line states: `171/300 correct (57.0%)`, `sft: accuracy=0.34`, or a dict."""

import re
from dataclasses import replace

from runcard.names.metrics.headings import Heading, heading_of, is_no_score, names_model
from runcard.names.metrics.scores import Unit, spelled, unit_of
from runcard.read.scores.own import keys
from runcard.read.scores.own.values import PLUS_MINUS, Figure, name_of
from runcard.read.scores.printed.statement import Statement, Title, benchmark_titled, rounding_of, title_of

# A line that states a score has one of these, in lower case.
KEYWORDS = (
    *("acc", "correct", "pass", "match", "solve", "success", "win", "@"),
    *("f1", "bleu", "rouge", "perplexity", "%\n", "% (", "%)"),
    *("average ", "avg ", "mean "),
)
_RIGHT = dict.fromkeys(("correct", "passed", "solved", "resolved"), "accuracy") | {
    "wins": "win_rate",
    "successes": "success_rate",
}
# Beside shares of items. A `score` or a `precision` is as often a reward or a setting.
_OTHER_METRICS = ("f1", "macro_f1", "micro_f1", "bleu", "rouge1", "rouge2", "rougeL", "perplexity")

# What a logger, Ray or torchrun puts before the message.
_PREFIX = re.compile(
    r"(?:\[?\d[\d/:., TZ-]{4,26}:\d\d(?:[.,]\d+)?\]?|\(\w+ pid=[^)]*\)|\[rank ?\d+\]"
    r"|\[[\w./|]+:\d+\]|__main__"
    r"|\[?(?:INFO|DEBUG|WARNING)\b\]?(?:\s*[-|:]\s*(?:root|[a-z_]+\.[\w.]+)(?::[\w<>]+:\d+)?(?=\s*[-:|]))?"
    r"|[^\w\[({'\"]+)*+"
)
_OF_TRAINING = re.compile(
    r"(?<![a-z])(?:(?:steps?|iter|iteration|update|episode)['\"]?[\s:=]*\d|epoch|loss(?!es)|reward|lr\s*[:=]"
    r"|running|so far|current|progress|cumulative|it/s|s/it|eta\b|expected|target|threshold"
    r"|best\b|peak|(?:first|last)[ _-]?\d)"
    r"|^\W*\d+ ?/ ?\d+\s*[\]|:]|\[\s*\d+ ?/ ?\d+\s*\]",
    re.I,
)
_OPENS_A_ROW = re.compile(rb"[^a-z\n]{0,40}?(?:(?:step|iter|epoch)[ :=]*\d|\[ *\d+/\d+\])")
_ANY_FIGURE = re.compile(r"\d ?(?:[./%]|out of)")
_OF_A_PART = re.compile(
    r"(?<![a-z])(?:fold|chunk|shard|slice|batch|rank|worker|gpu|level|class|group|question|problem|sample"
    r"|example|item|task|game|q|processed|evaluated|after(?!:))[ _#:=\[]*\d|^\s*\[\d{1,4}\] +\w+=",
    re.I,
)
_NUMBER = r"\d{1,9}(?:\.\d{1,20})?"
_FRACTION = r"(?P<right>\d{1,9}) ?(?:/|out of) ?(?P<total>\d{1,9})(?![\d./])"
_COUNTED = re.compile(
    rf"(?:(?P<label>[^:]*):\s*)?{_FRACTION} (?P<word>{'|'.join(_RIGHT)})\b(?P<rest>.*)", re.I
)
_PAIR_OR_TEXT = re.compile(
    rf"(?P<key>[^:=,|;\t]*?)\s*[:=]\s*(?:{_FRACTION}(?:\s*[=(]\s*(?P<also>{_NUMBER}) ?%?\)?)?"
    rf"|(?P<value>{_NUMBER})(?![\w/-]|\.\d) ?(?P<percent>%?)"
    rf"(?:\s*\(?(?:{PLUS_MINUS}) ?(?P<spread>{_NUMBER}) ?%?\)?)?"
    r"(?:\s*[(\[](?P<of_right>\d{1,9}) ?/ ?(?P<of_total>\d{1,9})(?: \w+)?[)\]])?)"
    # Any other text is passed over whole, or each of its letters would be tried as the start of a key.
    r"|[^:=,|;\t]+"
)
_GOES_ON = re.compile(r"\s*(?:->|→|=>|[-+*/x=] ?[\d(]|to \d|vs)")
_NAMED = re.compile(r"\b(\w++)\s*+[:=]\s*+(?=[\w./+-]*?[A-Za-z])([\w./+-]++)\s*(?=[,|;]|$|\s\w+=)")
_OF_BENCHMARK = re.compile(rf"(?P<name>[A-Za-z][\w /-]*?)\s*[:\s]\s*(?P<value>{_NUMBER}) ?%")
_MEAN = re.compile(
    r"(?P<before>[^:=|]*?)[\s:]*\b(?:average|avg|mean) (?P<metric>[a-z][a-z -]{1,30}?)"
    rf"(?: (?:for|of) (?P<after>[^:=|]+)| \((?P<aside>[^:=|()]+)\))?\s*[:=]\s*(?P<value>[-+]?{_NUMBER})"
    rf"(?:\s*(?:{PLUS_MINUS}) ?{_NUMBER})?",
    re.I,
)
_WRAPPED_NUMBER = re.compile(r"(?:np\.\w+|tensor)\(([\d.]+)[^()]*\)")
_BY_K = re.compile(r"(\w+)@k\s*:(?=\s*k=\d)", re.I)
_BEFORE_OR_AFTER = re.compile(r"\b(before|after|pre|post)[ _-](?:training|fine-?tuning)\b", re.I)
_LINKING_WORD = re.compile(r"\b(on|of|for|the|set)\b", re.I)
_COUNT_OF_THINGS = re.compile(
    r"(?<![\w./-])(\d{1,3}(?:,\d{3})+|\d{1,9}) (?:test |eval |held-out )?"
    r"(?:questions|problems|examples|items|tasks|prompts|games|samples(?! (?:per|each)))\b"
    r"|\bn ?= ?(\d{1,9})\b",
    re.I,
)
# A line with more is a row of figures.
_MOST_POINTS_IN_MEAN = 5
_LONGEST_LABEL = 40
_COUNT_KEYS = (*keys.COUNTS, "games")


def message_of(line: str) -> str:
    """Without a logger's prefix, and any arrows or emoji."""
    prefix = _PREFIX.match(line)
    return line[prefix.end() if prefix else 0 :].rstrip()


def is_of_training_or_tally(line: str) -> bool:
    return bool(_OF_TRAINING.search(line))


def is_plainly_a_row(lowered: bytes, start: int) -> bool:
    """A quick test for the bulk of a long log: a step, an epoch or an item's number opens the line."""
    return bool(_OPENS_A_ROW.match(lowered, start))


def is_of_a_part(line: str) -> bool:
    return bool(_OF_A_PART.search(line))


def statements_in(line: str) -> list[Statement]:
    if not _ANY_FIGURE.search(line):
        return []
    if mean := _mean(line):
        return [mean]
    if is_of_training_or_tally(line) and not _is_of_an_evaluation(line):
        return []
    message = _WRAPPED_NUMBER.sub(r"\1", message_of(line))
    if by_k := _BY_K.search(message):
        message = message[: by_k.start()] + message[by_k.end() :].replace("k=", f"{by_k[1]}@")
    # Each dict within a dict or a list is read like a line.
    parts = [re.sub(r"['\"{}]", "", part).strip() for part in re.split(r"\},", message)]
    return [statement for part in parts for statement in _counted(part) or _paired(part) or _bare(part)]


def count_in(text: str) -> int | None:
    """Of items: `n=200`, `300 questions` or `Total: 500`."""
    if found := _COUNT_OF_THINGS.search(text):
        return int((found[1] or found[2]).replace(",", ""))
    for pair in _pairs_in(re.sub(r"['\"{}]|(?<=\d),(?=\d{3}\b)", "", text)):
        if spelled(pair["key"]) in _COUNT_KEYS and (pair["value"] or "").isdecimal() and not pair["percent"]:
            return int(pair["value"])
    return None


def without_count(text: str) -> str:
    return re.sub(r"\(\s*\)", "", _COUNT_OF_THINGS.sub("", text))


def score_heading(key: str) -> Heading | None:
    """Of a key or a column that names a metric beyond doubt."""
    if "/" in key:
        return None
    words = _LINKING_WORD.sub(" ", _BEFORE_OR_AFTER.sub(r"\1", key))
    heading = heading_of(spelled(words))
    if heading is None or not heading.metric:
        return None
    return heading if unit_of(heading.metric) is Unit.ITEMS or heading.metric in _OTHER_METRICS else None


def _is_of_an_evaluation(line: str) -> bool:
    """`Base model: reward=0.3, accuracy=0.25`, where nothing but the reward speaks of training."""
    label, colon, rest = message_of(line).replace("|", ":").partition(":")
    if not (colon and len(label) <= _LONGEST_LABEL and label[:1].isalpha() and names_model(spelled(label))):
        return False
    return not is_of_training_or_tally(label + re.sub("reward", "", rest, flags=re.I))


def _mean(line: str) -> Statement | None:
    """`Average toxicity for the base model: 0.41`, of a metric of the author's own."""
    found = _MEAN.fullmatch(message_of(line)) if line.count(".") <= _MOST_POINTS_IN_MEAN else None
    if found is None or score_heading(found["metric"]):
        return None
    metric, whose = spelled(found["metric"]), found["after"] or found["aside"] or found["before"]
    title = _own_title(_BEFORE_OR_AFTER.sub(r"\1", whose))
    if title is None or is_of_training_or_tally(f"{found['before']} {whose}"):
        return None
    if is_no_score(metric) and metric != "reward":
        return None
    figure, rounding = Figure(float(found["value"])), rounding_of(found["value"])
    return title.given_to(Statement(metric, figure, rounding=rounding, is_own_metric=True))


def _counted(text: str) -> list[Statement]:
    found = _COUNTED.fullmatch(text)
    title = _own_title(found["label"] or "") if found else None
    if found is None or title is None or is_no_score(spelled(found["rest"].partition(",")[0])):
        return []
    stated = re.match(rf"\s*[(=]\s*({_NUMBER}) ?%", found["rest"])
    statement = _of_fraction(
        _RIGHT[found["word"].lower()], found["right"], found["total"], stated and stated[1]
    )
    if statement is None:
        return []
    if place := re.search(r"\bon ([\w/-]+)", found["rest"]):
        statement = replace(statement, benchmark=benchmark_titled(place[1]))
    return [title.given_to(statement)]


def _of_fraction(metric: str, right: str, total: str, also: str | None) -> Statement | None:
    """`also` is the same as a share or in percent, and must agree."""
    if not 0 <= int(right) <= int(total) or not int(total):
        return None
    share = int(right) / int(total)
    if also and min(abs(float(also) - share), abs(float(also) - 100 * share)) > 2 * rounding_of(also):
        return None
    return Statement(metric, Figure(share), count=int(total))


def _pairs_in(text: str) -> list[re.Match[str]]:
    return [found for found in _PAIR_OR_TEXT.finditer(text) if found["key"] is not None]


def _paired(text: str) -> list[Statement]:
    named = {spelled(key): name for key, name in _NAMED.findall(text)}
    named = {key: name for key, name in named.items() if key in keys.CONTEXT}
    if named:
        text = _NAMED.sub(lambda pair: "" if spelled(pair[1]) in named else pair[0], text)
    text = re.sub(r"^\[([^\[\]]+)\]:?", r"\1:", text)
    # A dash sets a label off from the metric, as a colon does.
    text = re.sub(r"^([^:=]+?) [\u2013\u2014] ", r"\1: ", text)
    pairs = _pairs_in(text)
    title = _own_title(re.sub(r"[:|]", " ", text[: pairs[0].start()])) if pairs else None
    if title is None:
        return []
    statements = []
    for pair in pairs:
        if _GOES_ON.match(text, pair.end()):
            return []
        if statement := _of_pair(pair):
            statement = replace(statement, count=statement.count or count_in(text))
            statements.append(title.given_to(with_names(statement, named)))
    return statements


def with_names(statement: Statement, named: dict[str, str]) -> Statement:
    """`named` are the other cells of its row, such as `model` and `dataset`."""

    def first(wanted: tuple[str, ...]) -> str:
        return next((name_of(named[key]) for key in wanted if key in named), "")

    benchmark, model = first(keys.BENCHMARK), first(keys.WEIGHTS)
    label = first((*keys.LABEL, *keys.GROUP, "stage")) or ("" if "/" in model else model)
    return replace(
        statement,
        label=statement.label or label,
        model=model if "/" in model else "",
        benchmark=statement.benchmark or benchmark_titled(benchmark) or benchmark,
        split=statement.split or first(keys.PROTOCOL["split"]),
    )


def _of_pair(pair: re.Match[str]) -> Statement | None:
    key = without_count(pair["key"]).strip(" ([")
    if pair["right"] and key.lower() in _RIGHT:
        return _of_fraction(_RIGHT[key.lower()], pair["right"], pair["total"], pair["also"])
    heading = score_heading(key)
    is_counted_share = (pair["right"] and pair["also"]) or (pair["of_right"] and pair["percent"])
    if heading is None and is_counted_share and _names_only_a_model(key):
        heading = Heading("accuracy", label=spelled(key))
    if heading is None or title_of(re.sub(r"[%)\]]", "", key) or "-") is None:
        return None
    if pair["right"]:
        statement = _of_fraction(heading.metric, pair["right"], pair["total"], pair["also"])
    elif pair["of_right"]:
        statement = _of_fraction(heading.metric, pair["of_right"], pair["of_total"], pair["value"])
    elif pair["percent"] or "." in pair["value"]:
        # A printed `±` may be a deviation, an error or an interval.
        figure = Figure(float(pair["value"]), is_percent=bool(pair["percent"]) or "%" in key)
        statement = Statement(heading.metric, figure, rounding=rounding_of(pair["value"]))
    else:
        return None
    return statement and under_heading(statement, heading, key)


def _names_only_a_model(key: str) -> bool:
    words = spelled(key).split("_")
    return words != ["model"] and all(map(names_model, words))


def under_heading(statement: Statement, heading: Heading, key: str) -> Statement:
    """Further words in a key name a model, as in `Qwen2.5 accuracy`, or else a task."""
    is_model = any(map(str.isdigit, heading.unknown))
    label = heading.label or (heading.unknown if is_model else "")
    spelling = re.search(r"[\W_]*".join(map(re.escape, label.split("_"))), key, re.I)
    return replace(
        statement,
        label=spelling[0] if spelling else label,
        benchmark="/".join(filter(None, (heading.benchmark, "" if is_model else heading.unknown))),
        split=heading.split,
    )


def _bare(text: str) -> list[Statement]:
    """`gsm8k: 57.0%`."""
    found = _OF_BENCHMARK.fullmatch(text)
    benchmark = benchmark_titled(found["name"]) if found else ""
    # A mixture of data sets is printed alike, but seldom with decimals.
    if not (found and benchmark and "." in found["value"]):
        return []
    figure = Figure(float(found["value"]), is_percent=True)
    return [Statement("", figure, benchmark=benchmark, rounding=rounding_of(found["value"]))]


def _own_title(text: str) -> Title | None:
    """None if the line's label shows that it is no score, as `Train` or `Format` does."""
    text = _BEFORE_OR_AFTER.sub(r"\1", without_count(text)).strip()
    title = title_of(text)
    is_other_figure = text.isalpha() and is_no_score(text.lower())
    return None if title is None or title.split == "train" or is_other_figure else title
