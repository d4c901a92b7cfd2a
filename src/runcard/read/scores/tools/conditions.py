"""How a tool prompted a model and let it answer, as entries of a score's protocol.

The values may be shown, so free text only enters them as a digest.
"""

import json
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any

from runcard.read.scores.tools.fields import mapping, number

_DIGEST_BYTES = 3
_TOKEN_LIMITS = ("max_gen_toks", "max_new_tokens", "max_tokens", "max_completion_tokens")
_ONLY_IN_SAMPLING = ("top_p", "top_k", "min_p")
# Another seed is another draw of the same measurement. The rest concerns speed, transport or logging.
_NO_MATTER = (
    "seed", "num_blocks", "block_size", "cache_implementation", "use_cache", "cache", "cache_prompt", "batch",
    "max_connections", "adaptive_connections", "max_retries", "max_transient_retries", "timeout",
    "attempt_timeout", "stream_idle_timeout", "extra_headers", "logprobs", "top_logprobs", "prompt_logprobs",
)  # fmt: skip
DEFAULT = "default"


def digest(value: Any) -> str:
    """Equal for equal values, and too short to tell anything else."""
    spelled = json.dumps(value, sort_keys=True, default=str)
    return blake2b(spelled.encode(), digest_size=_DIGEST_BYTES).hexdigest()


def system_prompt(prompt: Any) -> dict[str, str]:
    return {"system": f"system prompt {digest(prompt)}" if prompt else "no system prompt"}


def generation(settings: Mapping[str, Any], *, is_greedy_by_default: bool) -> dict[str, str]:
    stated = {name: value for name, value in settings.items() if value is not None and name not in _NO_MATTER}
    limits = [number(stated.pop(name)) for name in _TOKEN_LIMITS if name in stated]
    temperature, samples = number(stated.pop("temperature", None)), stated.pop("do_sample", None)
    if samples is False or (temperature is None and not samples and is_greedy_by_default):
        temperature = 0
    if temperature == 0:
        stated = {name: value for name, value in stated.items() if name not in _ONLY_IN_SAMPLING}
    # To a tool, 1 and 1.0 are the same.
    others = {name: value if number(value) is None else number(value) for name, value in stated.items()}
    return {
        "tokens": _figure(limits[0] if limits else None),
        "temperature": _figure(temperature),
        "decoding": digest(others) if others else DEFAULT,
    }


def _figure(value: float | None) -> str:
    return DEFAULT if value is None else f"{value:.12g}"


def task_arguments(arguments: Any, *, without: tuple[str, ...]) -> dict[str, str]:
    stated = {name: value for name, value in mapping(arguments).items() if name not in without}
    return {"arguments": digest(stated) if stated else DEFAULT}
