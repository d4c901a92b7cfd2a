"""What identifies by its shape alone."""

import re

from runcard.read.configs.identity import PUBLISHERS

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
# Where people keep a profile, or files under their name.
_PERSONAL_SITES = """orcid.org linkedin.com x.com twitter.com bsky.app facebook.com instagram.com youtube.com
    youtu.be researchgate.net dblp.org/pid openreview.net/profile semanticscholar.org/author arxiv.org/a
    sites.google.com docs.google.com drive.google.com colab.research.google.com/drive overleaf.com/project
    overleaf.com/read dropbox.com"""
_PERSONAL_LINK = (
    rf"(?<![\w-])(?:{'|'.join(map(re.escape, _PERSONAL_SITES.split()))})[/?][\w@%=/.-]*[\w=]"
    r"|scholar\.google\.[a-z.]+/citations"
    # A home page at a university, or a profile at Mastodon or Medium.
    r"|(?<![\w-])[\w-]{1,63}\.[a-z]{2,}(?:/[\w-]+){0,2}/(?:~|%7E|@)[a-z][\w-]*"
    r"|(?<![\w-])000[09]-\d{4}-\d{4}-\d{3}[\dX]\b"  # An ORCID iD.
)
PATH, DATE = "a path", "a date"
SHAPES = {
    PATH: re.compile(_PATH),
    "a tracker link": re.compile(
        r"(?:wandb\.ai|comet\.(?:com|ml)|neptune\.ai|tensorboard\.dev|\.hf\.space)[\w/.-]*"
    ),
    "an account link": re.compile(
        r"(?i:github(?:usercontent)?\.com|gitlab\.com|bitbucket\.org|huggingface\.co|hf\.co)/"
        r"(?:datasets/|spaces/)?"
        rf"(?!(?i:{'|'.join(PUBLISHERS)}|papers|docs|blog|datasets|spaces)(?![\w-]))[\w.-]+"
        r"|(?<![\w-])(?!vega\.)[\w-]{1,40}\.github\.io"  # Every chart names its schema at Vega's.
    ),
    "a personal link": re.compile(_PERSONAL_LINK, re.I),
    "an e-mail address": re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[A-Za-z][\w-]*\.[a-z]{2,}"),
    DATE: re.compile(_DATE),
}
_TWO_DIGIT_DAY, _TWO_DIGIT_MONTH = r"(?:0[1-9]|[12]\d|3[01])", r"(?:0[1-9]|1[0-2])"
_YEAR = r"20[1-3]\d"
# Only in an author's own sentences: a benchmark may be called after a month, and a prompt may hold any day.
PARTIAL_DATE = re.compile(
    rf"(?<![^\W_])(?:(?i:{_MONTH}(?:,\s|\sof\s|[\s_-])?{_YEAR})|{_MONTH}\s['\u2019]\d\d"
    rf"|{_MONTH}\s(?:the\s)?{_DAY_IN_WORDS}|(?<![.,]){_DAY_IN_WORDS}(?:\sof\s|\.?\s|-){_MONTH})"
    r"(?![^\W_]|[.,]\d|%)"
    r"|(?<![\w.@/-])"
    rf"(?:(?:{_MONTH_NUMBER}/{_DAY}|{_DAY}/{_MONTH_NUMBER})/2\d"
    rf"|{_TWO_DIGIT_DAY}\.{_TWO_DIGIT_MONTH}\.2\d"
    rf"|(?:{_TWO_DIGIT_MONTH}-{_TWO_DIGIT_DAY}|{_TWO_DIGIT_DAY}-{_TWO_DIGIT_MONTH})-2\d"
    rf"|{_TWO_DIGIT_MONTH}/{_YEAR}|{_YEAR}[-/]{_TWO_DIGIT_MONTH})"
    r"(?![\w/%-]|\.\d)"
)
# What says that numbers between slashes are a list.
LISTED_NUMBERS = re.compile(
    r"\b(?:seed|step|epoch|rank|size|layer|shot|k|n)s?(?:\sof)?[\s=:]{1,3}\d+(?:/\d+)+"
    r"|(?<![\d/])\d+(?:/\d+)+[\s-](?:seed|step|epoch|layer|shot|token|sample|example)s?\b",
    re.I,
)
# Typed in the text, or in front matter that is no valid YAML and so is shown as text.
BYLINE = re.compile(
    r"^(?:(?:authors?|affiliations?) ?[:=] *|[ *_>-]*(?:Authors?|Affiliations?)[*_]*:[ *_]*(?=\w+\.? [A-Z]))"
    r"(?!\W*(?i:anonym))\S.*",
    re.M,
)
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
