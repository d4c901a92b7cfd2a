"""Find credentials in text that is quoted from a run's files, and mask them.

Mask a text before cutting it: a part of a credential is no longer known for one.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

MASK = "[masked]"
# A place that is warned of both in the analysis and when pages are made.
COMPLETIONS = "the saved completions"

# Each pattern begins with fixed letters, which `re` finds fastest. Its repeats are bounded, or else are
# all taken by a match, so that the time stays linear.
_TOKENS = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"hf_(?:oauth_[\w.-]{20,}|[A-Za-z\d]{20,})",
        r"api_org_[A-Za-z\d]{20,}",
        # OpenAI, Anthropic and many others; but neither "task-" nor a row of words.
        r"sk-(?:(?<![A-Za-z]sk-)|(?<=\\[nt]sk-))(?=[\w-]{0,40}[A-Z\d])[\w-]{20,}",
        r"sk_(?:live_|test_)?[A-Za-z\d]{24,}",
        r"gh[pousr]_[A-Za-z\d]{30,}",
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
_IS = r"""\\?["']?\]?(?: ?[:=] ?| provided: | is | )\\?["']?"""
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
        (r"""passw(?:or)?d\\?["']? ?[:=] ?\\?["']([^\s"'\\]{4,200})\\?["']""", _is_given),
        (r"""passw(?:or)?d(?:=|: )([^\s"'`,;&()\[\]]{4,200}+)(?![(\[])""", _is_no_word),
    )
)  # fmt: skip


def masked(text: str, start: int = 0, stop: int | None = None) -> str:
    """The text, or a slice of it, with `MASK` for every credential or part of one."""
    stop = len(text) if stop is None else stop
    pieces: list[str] = []
    done = start
    for first, last in sorted(_credentials(text)):
        if last <= done or first >= stop:
            continue
        if first > done or not pieces:
            pieces += [text[done:first], MASK]
        done = last
    return "".join([*pieces, text[done:stop]])


def holds_credential(text: str) -> bool:
    return next(_credentials(text), None) is not None


def mask_warning(where: str) -> str:
    return f"What looks like a credential in {where} is shown as {MASK}. The file itself still holds it."


def _credentials(text: str) -> Iterator[tuple[int, int]]:
    for token in _TOKENS:
        for match in token.finditer(text):
            yield match.span(token.groups)
    # The one letter whose lower case is longer, and would shift all positions.
    lowered = text.replace("İ", "I").lower()
    for context in _CONTEXTS:
        for match in context.pattern.finditer(lowered):
            first, last = match.span(1)
            value = text[first:last].rstrip(".")
            if value and context.is_credential(value):
                yield first, first + len(value)
