"""What a reward function pays for, as far as its name tells."""

import re
from string import digits

from runcard.names.words import key_words

# In each table, an entry is a pattern for one word, and a function that has it.

# A name with one of these is about the task, whatever else it holds. Other words for a share of right items
# are not enough here: `match_format_exactly` and `strict_format` pay for form.
OF_THE_TASK = {
    "acc|accuracy": "accuracy_with_length_penalty",
    "correct|correctness": "correctness_reward_func",
    "solved|pass|outcome": "outcome_reward",
}
OF_FORM = {
    r"format\w*|fmt": "strict_format_reward_func",
    r"tags?|xml\w*": "xmlcount_reward_func",
    r"structure\w*|schema|syntax|parse\w*": "json_schema_reward",
    "int|integer|digits?": "int_reward_func",
    "eos|steps": "reasoning_steps_reward",
    r"len|length|overlong|brevity|concise\w*|verbosity": "len_reward",
    "repetitions?": "repetition_penalty_reward",
}
_OF_THE_TASK, _OF_FORM = re.compile("|".join(OF_THE_TASK)), re.compile("|".join(OF_FORM))


def pays_for_form(function: str) -> bool:
    """Whether it scores the format or the length of a completion, and not what it says."""
    return _has_word(function, _OF_FORM) and not measures_correctness(function)


def measures_correctness(function: str) -> bool:
    return _has_word(function, _OF_THE_TASK)


def _has_word(function: str, pattern: re.Pattern[str]) -> bool:
    return any(pattern.fullmatch(word.strip(f"{digits}.")) for word in key_words(function))
