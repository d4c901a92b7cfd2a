"""Find credentials and e-mail addresses in a text, and mask them.

`publishing.py` does so for a whole report. Call `masked` yourself only before you cut a text, or for one
that is first read when a page is made: a part of a credential is no longer known for one.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import StrEnum

MASK = "[masked]"
ANY_MASK = re.compile(r"\[(masked(?:-\d+)?)\]")


class Kind(StrEnum):
    CREDENTIAL = "a credential"
    ADDRESS = "an e-mail address"


@dataclass(frozen=True)
class Secret:
    """Where one stands in a text."""

    start: int
    stop: int
    kind: Kind
    shown_as: str = MASK


# Each pattern begins with fixed letters, which `re` finds fastest. Its repeats are bounded, or else are
# all taken by a match, so that the time stays linear.
_TOKENS = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"hf\\?_(?:oauth_[\w.-]{20,}|[A-Za-z\d]{20,})",
        r"api_org_[A-Za-z\d]{20,}",
        # OpenAI, Anthropic and many others; but neither "task-" nor a row of words.
        r"sk-(?:(?<![A-Za-z]sk-)|(?<=\\[nt]sk-))(?=[\w-]{0,40}[A-Z\d])[\w-]{20,}",
        r"sk_(?:live_|test_)?[A-Za-z\d]{24,}",
        r"gh[pousr]\\?_[A-Za-z\d]{30,}",
        r"github_pat_\w{20,}",
        r"glpat-[\w.-]{20,}",
        r"xox[a-z]-[\w-]{16,}",
        r"xai-[A-Za-z\d]{32,}",
        r"wandb_v1_\w{20,}",
        r"nvapi-[\w-]{32,}",
        r"tgp_v1_[\w-]{32,}",
        r"pypi-AgE[\w-]{32,}",
        r"ya29\.[\w.-]{32,}",
        r"AIza[\w-]{30,}",
        r"A[KS]IA(?<![A-Z]{5})[A-Z\d]{16}(?![A-Z\d])",
        # A JSON web token.
        r"eyJ(?<![\w-]eyJ)[\w-]{8,1000}+\.eyJ[\w.-]{8,}",
        r"PRIVATE KEY-----(?:\s|\\n){0,20}+([A-Za-z\d+/]{16}[A-Za-z\d+/=\s\\]*)",
    )
)


@dataclass(frozen=True)
class _Context:
    """A place where a credential of no known form stands. It is sought in lower case, as the first group."""

    pattern: re.Pattern[str]
    is_credential: Callable[[str], bool]


_PLACEHOLDER = re.compile(r"[$<{%*\[(…]|\.\.\.|x{3}|your|(?:none|null|true|false|redacted)\Z", re.I)
_NAME_IN_CODE = re.compile(r"[A-Za-z_.-]++\d{0,3}(?:[_.-][A-Za-z]*+\d{0,4}[a-z]?)*+")
_SHORTEST_RANDOM = 16


def _is_given(value: str) -> bool:
    return not _PLACEHOLDER.match(value)


def _is_random(value: str) -> bool:
    """Unlike a word, a number or the name of a variable."""
    has_both = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return len(value) >= _SHORTEST_RANDOM and has_both and not _NAME_IN_CODE.fullmatch(value)


def _is_no_word(value: str) -> bool:
    return _is_given(value) and not value.replace("_", "").replace(".", "").replace("-", "").isalpha()


def _holds_password(login: str) -> bool:
    _, colon, password = login.partition(":")
    return _is_given(password) if colon else _is_random(login)


_VALUE = r"([\w+/~.-]{8,}+=*)"
# What may close a name or open a value: quotes, perhaps escaped, and Markdown's code and emphasis.
_MARKS = r"""\\"'`*“”‘’"""
_NAME_END = rf"[{_MARKS}_\]]{{0,5}}+"
_TYPE = r": ?(?:[a-z]{1,12}\[)?(?:secret)?str\]?(?: ?\| ?none)?(?= *=)"
# An assignment, a label, or the border between two cells of a table.
_SIGN = rf"(?:{_TYPE})?[ \t]{{0,80}}+(?::=|=>|=(?!=)|:|\|)"
_IS = rf"{_NAME_END}(?:{_SIGN}| provided:| is | )(?:[\s{_MARKS}]|_(?= )){{0,80}}+"
_PASSWORD_IS = rf"passw(?:or)?d{_NAME_END}{_SIGN}(?:[*_]{{1,3}}(?= ))?[ \t]{{0,80}}+"
# Between two words of a command, which `subprocess` quotes as a list.
_THEN = r"""(?: |["'], ["'])"""
_IN_QUERY = """key api_key api-key apikey token access_token auth_token private_token refresh_token auth
    secret client_secret password pwd sig signature x-amz-signature x-amz-credential x-amz-security-token
    x-goog-signature x-goog-credential awsaccesskeyid"""
_CONTEXTS = tuple(
    _Context(re.compile(pattern), is_credential)
    for pattern, is_credential in (
        # A password may hold a slash or an at sign, but a port before a path is none.
        (r"""://([^\s/:@"'<>]{0,200}+(?::(?!\d{1,5}[/?#,])[^\s"'<>]{1,400})?)@(?=[\w\[])""", _holds_password),
        (rf"\?(?:{'|'.join(_IN_QUERY.split())})=([\w%+/=~.-]+)", _is_given),
        (rf"&(?:amp;)?(?:{'|'.join(_IN_QUERY.split())})=([\w%+/=~.-]+)", _is_given),
        (r"hooks\.slack\.com/services/([\w/]+)", _is_given),
        (r"\.com/api/webhooks/([\w/-]+)", _is_given),
        (r"api\.telegram\.org/bot([\w:-]+)", _is_given),
        (rf"bearer {_VALUE}", lambda value: _is_no_word(value) or len(value) >= 2 * _SHORTEST_RANDOM),
        (rf"""authorization\\?["']?[:=] ?b?\\?["']?(?:bearer|basic|token) {_VALUE}""", _is_given),
        (rf"key(?:(?<=[ _-]key)|(?<=apikey)|(?<=accountkey)|(?<=\(key)){_IS}{_VALUE}", _is_random),
        (rf"token{_IS}{_VALUE}", _is_random),
        (rf"secret{_IS}{_VALUE}", _is_random),
        (rf"wandb{_THEN}login{_THEN}(?:--relogin{_THEN})?{_VALUE}", _is_random),
        (rf"--[a-z_-]{{0,20}}(?:key|token|secret){_THEN}{_VALUE}", _is_random),
        (rf"""--password{_THEN}([^\s"'-][^\s"']{{3,200}})""", _is_no_word),
        (r""";pwd=([^\s"';]{4,200})""", _is_given),
        (rf"""{_PASSWORD_IS}\\?["']([^\s"'\\]{{4,200}})\\?["']""", _is_given),
        (rf"{_PASSWORD_IS}`([^\s`(\[]{{4,200}})`", _is_given),
        (rf"""{_PASSWORD_IS}\**+([^\s"'`,;&|()\[\]=][^\s"'`,;&|()\[\]]{{3,200}}+)(?![(\[])""", _is_no_word),
        (rf"password{_IS}{_VALUE}", _is_random),
    )
)  # fmt: skip


EMAIL = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@(?:[A-Za-z]|\d+(?=\.(?:com|net)\b))[\w-]{0,62}+"
    r"(?:\.[\w-]{1,63}){0,5}\.(?:[a-z]{2,24}|[A-Z]{2,24})(?![A-Za-z\d])",
    re.ASCII,
)
_USUAL_DOMAIN = re.compile(r"com|org|net|edu|gov|mil|info|biz", re.I)
# The right side of a matrix product, a statistic of a metric, or a file.
_CODE_AFTER_AT = re.compile(
    r"(?:self|np|jnp|torch|tf)\..*|.*\.(?:weights?|bias|data|grad|shape|values|real|mean|std|min|max"
    r"|py|js|json|jsonl|csv|txt|log|bin|ckpt|pth|png|yaml|service)"
)
# A call, an index or a longer name; or a remote folder, as in a shell's prompt.
_AFTER_NO_ADDRESS = re.compile(r"[(\[]|_\w|:[~/]|:[\w.-]+/")
_SHORTEST_NAME = 3

_NOTED: ContextVar[set[Kind] | None] = ContextVar("noted", default=None)


def masked(text: str, start: int = 0, stop: int | None = None) -> str:
    """The text, or a slice of it, with `MASK` for every credential or address, or part of one."""
    return covered(text, secrets_in(text), start, stop)


def without_credentials(text: str) -> str:
    """For what is said to the author alone, who may need to see an address."""
    return covered(text, credentials_in(text))


def holds_credential(text: str) -> bool:
    return next(_credentials(text), None) is not None


def secrets_in(text: str) -> list[Secret]:
    credentials = credentials_in(text)
    # The end of a login and its host look like an address.
    logins = {secret.stop for secret in credentials}
    addresses = [match for match in _addresses(text) if text.index("@", match.start()) not in logins]
    return credentials + [Secret(*match.span(), Kind.ADDRESS) for match in addresses]


def credentials_in(text: str) -> list[Secret]:
    return [Secret(start, stop, Kind.CREDENTIAL) for start, stop in _credentials(text)]


def covered(text: str, secrets: Iterable[Secret], start: int = 0, stop: int | None = None) -> str:
    """The text, or a slice of it, with one mask for secrets that overlap: that of the first and longest."""
    stop = len(text) if stop is None else stop
    noted = _NOTED.get()
    pieces: list[str] = []
    done = start
    for secret in sorted(secrets, key=lambda secret: (secret.start, -secret.stop)):
        if secret.stop <= done or secret.start >= stop:
            continue
        if secret.start > done or not pieces:
            pieces += [text[done : secret.start], secret.shown_as]
        done = secret.stop
        if noted is not None:
            noted.add(secret.kind)
    return "".join([*pieces, text[done:stop]])


@contextmanager
def noting() -> Iterator[set[Kind]]:
    """Gathers the kinds of secret that are masked within the block."""
    noted: set[Kind] = set()
    token = _NOTED.set(noted)
    try:
        yield noted
    finally:
        _NOTED.reset(token)


def numbered_mask(number: int) -> str:
    """For secrets in names, which must stay apart."""
    return MASK if number == 1 else f"[masked-{number}]"


def _addresses(text: str) -> Iterator[re.Match[str]]:
    if "@" not in text:
        return
    for match in EMAIL.finditer(text):
        user, _, host = match[0].partition("@")
        is_login = user == "git" or text.endswith("://", 0, match.start())
        if is_login or not any(map(str.isalnum, user)):
            continue
        *names, domain = host.split(".")
        follows = _AFTER_NO_ADDRESS.match(text, match.end())
        if _USUAL_DOMAIN.fullmatch(domain):
            is_address = not (follows and follows[0].startswith(":"))
        else:
            # A country's has two letters. Otherwise short names are those of variables, as in `x@w.grad`.
            is_named = (
                len(names[0]) > 1 if len(domain) == 2 else min(map(len, (user, names[0]))) >= _SHORTEST_NAME
            )
            is_address = is_named and not follows and not _CODE_AFTER_AT.fullmatch(host)
        if is_address:
            yield match


def _credentials(text: str) -> Iterator[tuple[int, int]]:
    for token in _TOKENS:
        for match in token.finditer(text):
            yield match.span(token.groups)
    # The one letter whose lower case is longer, and would shift all positions.
    lowered = text.replace("İ", "I").lower()
    for context in _CONTEXTS:
        for match in context.pattern.finditer(lowered):
            first, last = match.span(1)
            value = text[first:last].rstrip(".*")
            if value and context.is_credential(value):
                yield first, first + len(value)
