"""What identifies by its shape alone."""

import re

from runcard.readers.settings.identity import PUBLISHERS

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    r"|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\.?"
)
_DAY, _MONTH_NUMBER = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])"
_DAY_IN_WORDS = rf"{_DAY}(?:st|nd|rd|th)?"
_DATE = (
    r"(?<![\d.])20\d\d(?:[-/][01]\d[-/]|_[01]\d_|\.[01]\d\.)[0-3]\d"
    rf"|(?<![\d.])20\d\d(?P<dash>[-/]){_MONTH_NUMBER}(?P=dash){_DAY}\b"
    rf"|(?<![\d.]){_DAY}(?P<mark>[-./]){_DAY}(?P=mark)20\d\d\b"
    rf"|\b(?i:{_DAY_IN_WORDS}(?:\sof\s|[\s-])?{_MONTH}(?:,\s|[\s-])?|{_MONTH}\s{_DAY_IN_WORDS},?\s)20\d\d\b"
)
# The first folders of these are the same on every machine.
_PATH = (
    r"(?<![\w.</+*)\]}…-])/(?!(?:usr|bin|dev|etc|proc|sys|api|v\d)/)[A-Za-z][\w.-]++/[\w.-][\w./-]*"
    r"|(?<=file://)/[\w./-]+"
    r"|(?<![\w/])(?:~(?:[a-z]\w{2,31})?|\$HOME)/[\w.][\w./-]*|\b[A-Z]:(?:\\+|/(?=Users/))\w+"
    r"|\b(?i:s3a?|gc?s|az|abfss?|oss|hdfs|r2)://[\w./@-]+"
)
PATH = "a path"
SHAPES = {
    PATH: re.compile(_PATH),
    "a tracker link": re.compile(
        r"(?:wandb\.ai|comet\.(?:com|ml)|neptune\.ai|tensorboard\.dev|\.hf\.space)[\w/.-]*"
    ),
    "an account link": re.compile(
        r"(?:github\.com|gitlab\.com|huggingface\.co|hf\.co)/(?:datasets/|spaces/)?"
        rf"(?!(?i:{'|'.join(PUBLISHERS)}|papers|docs|blog|datasets|spaces)(?![\w-]))[\w.-]+"
        r"|(?<![\w-])(?!vega\.)[\w-]{1,40}\.github\.io"  # Every chart names its schema at Vega's.
    ),
    "an e-mail address": re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[A-Za-z][\w-]*\.[a-z]{2,}"),
    "a date": re.compile(_DATE),
}
# Only in what a person wrote or named: among results, eight digits are a number.
COMPACT_DATE = re.compile(
    r"(?<!\d)(?<!\d\.)20[1-3]\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?=\D|\d{6}\b|\Z)(?!\.\d)"
)
# What says that such digits are none.
COUNTED = re.compile(
    r"(?:seed|step|iteration|checkpoint|token)s?(?:\W{0,3}(?:is|was|of|to)\b)?[ _=:`-]{0,3}"
    r"\d{8}(?:(?:,|,? and) \d{8})*"
    r"|\d{8} (?:step|token|sample|example|parameter|row)s",
    re.I,
)
