"""What kind of training a run's keys reveal, and what that says in turn about the keys."""

import re
from collections.abc import Sequence
from dataclasses import replace

from runcard.names.metrics.describe import describe, split_of, without_role
from runcard.names.metrics.meaning import Meaning, in_role
from runcard.names.metrics.roles import REINFORCEMENT, Basis, Kind, Role
from runcard.names.metrics.table import NEITHER, RL_LOSS
from runcard.names.metrics.words import OTHER_THINGS, rank_of_guess, telling_words, words_of

_PAIRS = {Role.CHOSEN, Role.REJECTED, Role.PREFERENCE_ACCURACY}
_SUPERVISED = {Role.LOSS, Role.ACCURACY, Role.F1, Role.TOKEN_ACCURACY}
_SIGNS_OF_GRPO = {
    Role.REWARD_STD,
    Role.FUNCTION,
    Role.TIED,
    Role.LENGTH,
    Role.TRUNCATED,
    Role.KL,
    Role.SEQUENCE_KL,
}
_SIGNS_OF_RL = {
    Role.REWARD_STD,
    Role.TIED,
    Role.PENALISED_REWARD,
    Role.MAX_ADVANTAGE,
    Role.UPDATE_KL,
    Role.POLICY_LOSS,
}
# Distillation or gradient clipping logs one of these too, so it takes two.
_HINTS_OF_RL = {Role.KL, Role.CLIPPED, Role.LENGTH}
# Outside reinforcement learning, the same words stand for other things.
_GUESSED_ONLY_IN_RL = _SIGNS_OF_GRPO | {Role.FUNCTION_STD, Role.CLIPPED, Role.MAX_LENGTH, Role.MIN_LENGTH}
_SCORES_OF_ANSWERS = {Role.REWARD, Role.MAX_REWARD, Role.MIN_REWARD}
_WORDS_OF_GAMES = {"episode", "timestep", "timesteps", "fps"}
# A student that samples its own text logs a KL and a length, but its loss does measure progress.
_DISTILLATION = r"distill|teacher|on_policy_loss|jsd"
_TOTALS = ("total", "overall", "total_reward", "reward")
_LOSS_IN_RL = "Not every loss falls in reinforcement learning, so this is no measure of progress."


def kind_of(meanings: Sequence[Meaning]) -> Kind:
    roles = {meaning.role for meaning in meanings}
    rewards = [meaning for meaning in meanings if meaning.role == Role.REWARD]
    surely_rewarded = any(not reward.split and not reward.guessed for reward in rewards)
    if roles & _PAIRS:
        # Online DPO makes its pairs from scored samples, and is judged by that score.
        return Kind.PPO if surely_rewarded else Kind.PREFERENCE
    if surely_rewarded or _shows_rl(meanings):
        if Role.VALUE_LOSS in roles or (not surely_rewarded and _plays_episodes(meanings)):
            return Kind.PPO
        return Kind.GRPO if roles & _SIGNS_OF_GRPO or any(map(_is_of_completions, rewards)) else Kind.PPO
    return Kind.SUPERVISED if roles & _SUPERVISED else Kind.OTHER


def _shows_rl(meanings: Sequence[Meaning]) -> bool:
    roles = {meaning.role for meaning in meanings}
    training = [meaning for meaning in meanings if not meaning.split]
    trained = {meaning.role for meaning in training}
    hints = len(trained & _HINTS_OF_RL)
    # A reward model logs its margin, and the rewards that it gives.
    if Role.MARGIN in roles and not hints:
        return False
    if Role.REWARD in trained or trained & _SIGNS_OF_RL or any(map(_speaks_of_reward, training)):
        return True
    # A supervised run may be evaluated by a reward.
    if Role.REWARD in roles:
        by_functions = any(m.role == Role.FUNCTION and not m.guessed for m in meanings)
        return Role.LOSS not in roles or by_functions or hints > 0
    return hints > 1 and not any(re.search(_DISTILLATION, m.key, re.I) for m in training)


def _speaks_of_reward(meaning: Meaning) -> bool:
    if meaning.basis == Basis.ASSIGNED:
        return meaning.role == Role.FUNCTION
    words = words_of(meaning.key)
    if _is_accuracy_of_rewards(meaning) or not (OTHER_THINGS - {"cumulative", "running"}).isdisjoint(words):
        return False
    return "reward" in words or "advantage" in meaning.key.lower()  # A bare `adv` may be adversarial.


def _is_accuracy_of_rewards(meaning: Meaning) -> bool:
    """`reward_accuracy` is a reward function in one run, and a share of rightly ranked pairs in another."""
    return meaning.guessed and words_of(meaning.function) == ("reward", "accuracy")


def _plays_episodes(meanings: Sequence[Meaning]) -> bool:
    """A game's rewards have a mean and a spread too, but no groups."""
    writes_text = any(meaning.role in (Role.TIED, Role.LENGTH, Role.KL) for meaning in meanings)
    return not writes_text and any(_WORDS_OF_GAMES.intersection(words_of(m.key)) for m in meanings)


def _is_of_completions(reward: Meaning) -> bool:
    """As TRL's GRPO, verl and home-made loops name it, unlike the reward of an episode in a game."""
    words = words_of(" ".join(telling_words(reward.key)))
    plainly_named = reward.key == "reward" or (reward.guessed and words == ("reward",))
    return plainly_named or words == ("critic", "score")


def in_context(meanings: Sequence[Meaning], kind: Kind, prefixes: tuple[str, ...]) -> list[Meaning]:
    roles = {meaning.role for meaning in meanings}
    if kind in REINFORCEMENT:
        return _with_total([_in_rl(meaning, prefixes, on_pairs=bool(roles & _PAIRS)) for meaning in meanings])
    ranks_answers = kind == Kind.PREFERENCE or Role.MARGIN in roles
    lacks_accuracy = kind == Kind.PREFERENCE and Role.PREFERENCE_ACCURACY not in roles
    unlikely = _GUESSED_ONLY_IN_RL | _SCORES_OF_ANSWERS if ranks_answers else _GUESSED_ONLY_IN_RL
    understood = []
    for meaning in meanings:
        split, base = split_of(meaning.key, prefixes)
        is_accuracy = meaning.role == Role.ACCURACY or _is_accuracy_of_rewards(meaning)
        if lacks_accuracy and is_accuracy and meaning.basis != Basis.ASSIGNED:
            rank = rank_of_guess(base, evaluation=bool(split))
            meaning = in_role(meaning.key, Role.PREFERENCE_ACCURACY, split, rank, Basis.GUESSED)
        elif meaning.guessed and meaning.role in unlikely:
            meaning = without_role(meaning.key, base, split)
        understood.append(meaning)
    return understood


def _in_rl(meaning: Meaning, prefixes: tuple[str, ...], on_pairs: bool) -> Meaning:
    if meaning.role is None and meaning.basis != Basis.ASSIGNED:
        meaning = describe(meaning.key, prefixes, in_rl=True)
    if meaning.role == Role.LOSS and not on_pairs:
        return replace(
            meaning, role=RL_LOSS.role, section=RL_LOSS.section, direction=NEITHER, help=RL_LOSS.help
        )
    if meaning.role is None and meaning.direction and "loss" in words_of(meaning.key):
        return replace(meaning, section=RL_LOSS.section, direction=NEITHER, help=_LOSS_IN_RL)
    return meaning


def _with_total(meanings: list[Meaning]) -> list[Meaning]:
    """Where nothing else is the reward, `rewards/total` is, and no function of it."""
    rewarded = {meaning.split for meaning in meanings if meaning.role == Role.REWARD}
    understood = []
    for meaning in meanings:
        is_total = meaning.role == Role.FUNCTION and meaning.function.lower() in _TOTALS
        if is_total and meaning.split not in rewarded and meaning.basis != Basis.ASSIGNED:
            meaning = in_role(meaning.key, Role.REWARD, meaning.split, 0, Basis.GUESSED)
        understood.append(meaning)
    return understood
