"""Which trainer wrote a log, by the keys that only it uses."""

import re
from enum import Enum, auto

from runcard.names.metrics import Vocabulary
from runcard.names.metrics.roles import Kind


class Trainer(Enum):
    # The Trainer of transformers, on which all of TRL's are built.
    HUGGING_FACE = auto()
    TRL_SFT = auto()
    # DPO and its relatives that have a `beta`.
    TRL_PREFERENCE = auto()
    TRL_DPO = auto()
    # What GRPO and RLOO share, in every version.
    TRL_GROUPED = auto()
    # From TRL 0.17 on.
    TRL_GRPO = auto()
    TRL_PPO = auto()
    TRL_ONLINE_DPO = auto()
    VERL = auto()
    # verl has one weight for a KL term in the loss, and another for one in the reward.
    VERL_KL_IN_LOSS = auto()
    VERL_KL_IN_REWARD = auto()
    OPENRLHF_RL = auto()
    # Its supervised and preference trainers.
    OPENRLHF = auto()
    LIGHTNING = auto()
    STABLE_BASELINES = auto()


# The first whose pattern fits a key.
_OTHER_FRAMEWORKS = {
    r"actor[/_]kl_loss": (Trainer.VERL_KL_IN_LOSS, Trainer.VERL),
    r"actor[/_]reward_kl_penalty|critic[/_]kl": (Trainer.VERL_KL_IN_REWARD, Trainer.VERL),
    r"(critic[/_](score|rewards)|response_length)[/_]mean|val-core/.*": (Trainer.VERL,),
    r"rollout/ep_rew_mean": (Trainer.STABLE_BASELINES,),
    r"(train/)?actor_lr": (Trainer.OPENRLHF_RL,),
    r"(train/)?(gpt_loss|reject_reward)": (Trainer.OPENRLHF,),
    r"lr-\w+.*|.*loss_(step|epoch)": (Trainer.LIGHTNING,),
}
_OF_THE_TRAINER = {"learning_rate", "eval_runtime", "eval_samples_per_second"}
_GROUPED_LENGTHS = r"(eval_)?(completion_length|completions[/_]mean_length)"


def trainers_of(vocabulary: Vocabulary, config_class: str) -> tuple[Trainer, ...]:
    """The trainer and those that it builds on, the most specific first. Empty if the keys do not tell."""

    def logs(pattern: str) -> bool:
        return any(map(re.compile(pattern).fullmatch, vocabulary.meanings))

    for pattern, trainers in _OTHER_FRAMEWORKS.items():
        if logs(pattern):
            return trainers
    specific: tuple[Trainer, ...] = ()
    if logs("objective/scores"):
        specific = (Trainer.TRL_ONLINE_DPO,) if logs("rewards/margins") else (Trainer.TRL_PPO,)
    elif logs("reward_std") and logs(_GROUPED_LENGTHS):
        basic = logs("completion_length") or config_class.startswith("RLOO")
        specific = (Trainer.TRL_GROUPED,) if basic else (Trainer.TRL_GRPO, Trainer.TRL_GROUPED)
    elif vocabulary.kind == Kind.PREFERENCE and logs("rewards/margins"):
        is_dpo = "DPO" in config_class or not (config_class or logs("nll_loss|log_odds.*|kl"))
        specific = (Trainer.TRL_DPO, Trainer.TRL_PREFERENCE) if is_dpo else (Trainer.TRL_PREFERENCE,)
    elif "SFT" in config_class or logs("mean_token_accuracy"):
        specific = (Trainer.TRL_SFT,)
    if specific or config_class or not _OF_THE_TRAINER.isdisjoint(vocabulary.meanings):
        return (*specific, Trainer.HUGGING_FACE)
    return ()
