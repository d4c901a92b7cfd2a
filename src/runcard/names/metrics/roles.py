"""What a metric can stand for, and what kind of training a set of metrics reveals."""

from enum import StrEnum, auto


class Role(StrEnum):
    REWARD = auto()
    REWARD_STD = auto()
    MAX_REWARD = auto()
    MIN_REWARD = auto()
    MAX_ADVANTAGE = auto()
    MIN_ADVANTAGE = auto()
    TIED = auto()
    FUNCTION = auto()
    FUNCTION_STD = auto()
    PENALISED_REWARD = auto()
    KL_PENALTY = auto()
    PREFERENCE_ACCURACY = auto()
    MARGIN = auto()
    CHOSEN = auto()
    REJECTED = auto()
    LOSS = auto()
    ACCURACY = auto()
    F1 = auto()
    TOKEN_ACCURACY = auto()
    NLL = auto()
    KL = auto()
    SEQUENCE_KL = auto()
    UPDATE_KL = auto()
    ENTROPY = auto()
    SEQUENCE_ENTROPY = auto()
    CLIPPED = auto()
    CHOSEN_LOGP = auto()
    REJECTED_LOGP = auto()
    SAMPLER_GAP = auto()
    SAMPLER_PROBABILITY_GAP = auto()
    SAMPLER_KL = auto()
    IMPORTANCE = auto()
    LENGTH = auto()
    TRUNCATED = auto()
    ENDED = auto()
    MAX_LENGTH = auto()
    MIN_LENGTH = auto()
    FINISHED_LENGTH = auto()
    CHARACTERS = auto()
    LOOPS = auto()
    EMPTY = auto()
    IDENTICAL_GROUPS = auto()
    STRAY_SCRIPT = auto()
    TOOL_CALLS = auto()
    TOOL_FAILURES = auto()
    TURNS = auto()
    MIN_TURNS = auto()
    WRITTEN_CALLS = auto()
    UNANSWERED_CALLS = auto()
    FAILED_CALLS = auto()
    MODEL_TURNS = auto()
    GRAD_NORM = auto()
    LEARNING_RATE = auto()
    POLICY_LOSS = auto()
    VALUE_LOSS = auto()
    TOKENS = auto()
    RL_LOSS = auto()


class Basis(StrEnum):
    """How a key came by its meaning."""

    LISTED = auto()
    GUESSED = auto()
    ASSIGNED = auto()


class Kind(StrEnum):
    GRPO = auto()
    PPO = auto()
    PREFERENCE = auto()
    SUPERVISED = auto()
    OTHER = auto()


REINFORCEMENT = (Kind.GRPO, Kind.PPO)
WITH_LOSS = (Kind.SUPERVISED, Kind.PREFERENCE)
ANY_KIND = tuple(Kind)
