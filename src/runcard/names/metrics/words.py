"""A key as words, and the role that they suggest, whatever their separator, order or case."""

import re
from dataclasses import dataclass
from functools import lru_cache

from runcard.names.metrics.roles import Role
from runcard.names.metrics.table import ENTRIES
from runcard.names.words import key_words, written_words


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# fmt: off
_SYNONYMS = {
    "mean": "avg average",
    "std": "stdev stddev sd",
    "max": "maximum",
    "min": "minimum",
    "train": "training",
    "eval": "evals evaluation heldout holdout",
    "reward": "rewards rew",
    "score": "scores",
    "return": "returns",
    "advantage": "advantages adv",
    "episode": "episodes episodic ep",
    "loss": "losses",
    "accuracy": "acc",
    "f1": "f1score",
    "margin": "margins",
    "rejected": "reject",
    "logp": "logps logprob logprobs",
    "length": "len lens lengths",
    "completion": "completions response responses resp generation generations generated gen output",
    "token": "tokens",
    "group": "groups",
    "fraction": "frac ratio rate share",
    "clip": "clipped clipping",
    "truncated": "truncation trunc",
    "grad": "gradient gradients grads",
    "divergence": "div",
    "ref": "reference",
}

# Words that say where or how often a number was taken, and not what it is.
_NEUTRAL = _set(
    "mean train step epoch batch iter all metrics stats charts objective rollout env actor policy "
    "rl ppo grpo dpo sft optim optimizer adam adamw sgd adafactor rmsprop"
)

# People's own wordings, besides those of the table's keys.
_WORDINGS = {
    Role.REWARD: "total reward, overall reward, raw reward, episode return, group reward",
    Role.REWARD_STD: "raw reward std, total reward std",
    Role.TIED: "fraction zero std, fraction zero variance, fraction zero variance group, "
               "fraction zero advantage, fraction zero advantage group, fraction flat group, "
               "fraction tied group",
    Role.MAX_ADVANTAGE: "max advantage",
    Role.MIN_ADVANTAGE: "min advantage",
    Role.PREFERENCE_ACCURACY: "preference accuracy",
    Role.CHOSEN: "chosen reward",
    Role.LOSS: "total loss, lm loss, ce loss, cross entropy loss",
    Role.F1: "macro f1 score, micro f1, micro f1 score, weighted f1, weighted f1 score",
    Role.TOKEN_ACCURACY: "token accuracy",
    Role.KL: "kl divergence, kl ref, kl to ref, token kl, kl per token",
    Role.UPDATE_KL: "approxkl",
    Role.ENTROPY: "token entropy",
    Role.CLIPPED: "clipfrac",
    Role.LENGTH: "completion token length",
    Role.TRUNCATED: "truncated fraction",
    Role.GRAD_NORM: "gradnorm, gnorm, global grad norm, total grad norm",
    Role.POLICY_LOSS: "pg loss",
    Role.VALUE_LOSS: "vf loss",
}
# These mean it only in a run that is known by its other keys to be reinforcement learning.
_WORDINGS_IN_RL = {
    Role.REWARD: "score, return",
    Role.KL: "kl loss",
    Role.LENGTH: "length, completion token",
    Role.TRUNCATED: "truncated",
    Role.TOOL_CALLS: "tool calls, num tool calls, tool call count, tool calls per episode",
    Role.TOOL_FAILURES: "tool error rate, tool failure rate, tool call error rate, tool call failure rate",
    Role.TURNS: "turns, num turns, turns per episode",
}
# Their listed keys count only as spelled. A running total of tokens differs from a count per batch by neutral
# words alone, and so do an agent's actions from the length of an episode in a game.
_ONLY_AS_SPELLED = {Role.TOKENS, Role.TURNS, Role.MIN_TURNS, Role.TOOL_CALLS}

# What reward functions are commonly named after.
FUNCTION_NAMES = _set(
    "format formatting accuracy correct correctness answer length cosine repetition tag xml xmlcount "
    "reasoning think code tool judge outcome process task verifiable overlong brevity style safety "
    "helpfulness func fn function"
)
STATISTICS = _set("std max min var variance median sum abs range p10 p25 p50 p75 p90 p95 p99 hist histogram")
# Counters, clocks, settings and schedules.
BOOKKEEPING = _set(
    "epoch epochs step steps iter iters iteration iterations updates num n count number size samples seen "
    "index id seed time timing timestamp elapsed seconds sec ms profiling perf throughput memory mem gpu "
    "flos flops mfu lr learning coef coeff coefficient beta eps epsilon temperature scale weight decay "
    "momentum progress version"
)
# With one of these, a key that mentions a role is about something else.
OTHER_THINGS = STATISTICS | BOOKKEEPING - {"step", "steps", "epoch"} | _set(
    "prompt model loss cumulative running best baseline target trained"
)
# Under these headings, a key is of another model, of other data or of another thing.
_TELLING_FOLDERS = OTHER_THINGS | _set(
    "critic value teacher ref old random expert discriminator reward aux eval val valid validation test dev"
)
# `gsm8k/accuracy` may be an evaluation, `decoder/loss` a part, and `sampler/kl` another divergence.
_ALIKE_IN_ANY_FOLDER = {
    Role.REWARD, Role.REWARD_STD, Role.TIED, Role.LENGTH, Role.ENTROPY, Role.GRAD_NORM, Role.LEARNING_RATE,
}
# fmt: on

_CANONICAL = {spelling: word for word, spellings in _SYNONYMS.items() for spelling in spellings.split()}
_PARAMETER_GROUP = re.compile(r"(pg|group)?\d*")
# A guess yields to every listed spelling.
_RANK_OF_GUESS = 100


@lru_cache(maxsize=8192)
def words_of(text: str) -> tuple[str, ...]:
    """In lower case, with one word for all its synonyms."""
    return tuple(_CANONICAL.get(word, word) for word in key_words(text))


@dataclass(frozen=True)
class Wording:
    role: Role
    words: frozenset[str]
    only_in_rl: bool = False


def _wordings() -> list[Wording]:
    entries = [entry for entry in ENTRIES if entry.role not in _ONLY_AS_SPELLED]
    phrases = [(entry.role, key, False) for entry in entries for key in entry.keys.split()]
    for table, only_in_rl in ((_WORDINGS, False), (_WORDINGS_IN_RL, True)):
        for role, listed in table.items():
            phrases += [(role, phrase, only_in_rl) for phrase in listed.split(",")]
    return [
        Wording(role, frozenset(words_of(phrase)) - {"mean", "train"}, only_in_rl)
        for role, phrase, only_in_rl in phrases
    ]


_ALL_WORDINGS = _wordings()
_BY_TELLING_WORDS: dict[frozenset[str], list[Wording]] = {}
for _wording in _ALL_WORDINGS:
    _BY_TELLING_WORDS.setdefault(_wording.words - _NEUTRAL, []).append(_wording)


def guess_role(text: str, *, in_rl: bool) -> Role | None:
    """Every word must be accounted for: `reward_max` and `timing_s/reward` are not the reward."""
    if text.lower().startswith("losses/"):  # A heading, under which some file their KL too.
        return guess_role(text.partition("/")[2], in_rl=in_rl)
    words = frozenset(words_of(text))
    if "lr" in words or words >= {"learning", "fraction"}:
        words = frozenset(word for word in words if not _PARAMETER_GROUP.fullmatch(word))
    fitting = [
        wording
        for wording in _BY_TELLING_WORDS.get(words - _NEUTRAL, ())
        if wording.words <= words and (in_rl or not wording.only_in_rl)
    ]
    return max(fitting, key=lambda wording: len(wording.words)).role if fitting else None


def guess_role_in_folder(text: str) -> Role | None:
    """Under a heading of the author's own, as in `mytrainer/grad_norm`."""
    folder, _, name = text.partition("/")
    if not _TELLING_FOLDERS.isdisjoint(words_of(folder)):
        return None
    role = guess_role(name, in_rl=False)
    return role if role in _ALIKE_IN_ANY_FOLDER else None


def rank_of_guess(text: str, *, evaluation: bool) -> int:
    """The plainest key has the best claim. Of Lightning's twins, `_step` trains and `_epoch` evaluates."""
    words = set(words_of(text)) - {"mean", "train", "total"}
    lesser_twin = "step" if evaluation else "epoch"
    vague = guess_role(text, in_rl=False) is None
    return _RANK_OF_GUESS * (2 if vague else 1) + len(words) + (lesser_twin in words)


def telling_words(text: str) -> list[str]:
    """As they are written, without those that only say where the number was taken."""
    return [word for word in written_words(text) if not _NEUTRAL.issuperset(words_of(word))]


def hints_at(text: str, role: Role) -> bool:
    """Too loose for a guess, but worth a question."""
    words = frozenset(words_of(text))
    if role == Role.FUNCTION:
        return "reward" in words and words.isdisjoint(OTHER_THINGS | {"kl"})
    return any(
        wording.words <= words and OTHER_THINGS.isdisjoint(words - wording.words)
        for wording in _ALL_WORDINGS
        if wording.role == role
    )
