"""What a rule can advise, and what each trainer calls it.

The names are those of transformers 5, TRL 1.20 (PPO: 0.19), verl 0.9, OpenRLHF 0.11, Lightning 2 and
Stable-Baselines3 2.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from runcard.names.hyperparameters import own_name
from runcard.names.metrics.trainers import Trainer

# For a trainer that has the thing, but no one option for it.
UNNAMED = ""


@dataclass(frozen=True, eq=False)
class Knob:
    """Something to turn up or down. A known trainer that is not listed lacks it."""

    words: str
    names: Mapping[Trainer, str] = field(default_factory=dict)
    # Its least value, which is also its default.
    floor: float | None = None
    # What scripts of their authors' own call it.
    other_names: tuple[str, ...] = ()

    def is_called(self, setting: str) -> bool:
        """By the last part of its name, since configs nest it as they please."""
        names = {own_name(name).removeprefix("--") for name in (*self.names.values(), *self.other_names)}
        return own_name(setting) in names


@dataclass(frozen=True)
class Turn:
    knob: Knob
    up: bool


@dataclass(frozen=True, eq=False)
class Tip:
    """A sentence without its full stop, and the `name=value` that does it in each trainer."""

    text: str
    options: Mapping[Trainer, str] = field(default_factory=dict)
    # It is left out for a trainer without such an option.
    needs_option: bool = False
    # What it comes to, so that the opposite is not advised on the same page.
    amounts_to: Turn | None = None


Remedy = Turn | Tip


def lower(knob: Knob) -> Turn:
    return Turn(knob, up=False)


def higher(knob: Knob) -> Turn:
    return Turn(knob, up=True)


LEARNING_RATE = Knob(
    "the learning rate",
    {
        Trainer.HUGGING_FACE: "learning_rate",
        Trainer.VERL: "actor_rollout_ref.actor.optim.lr",
        Trainer.OPENRLHF_RL: "--actor.adam.lr",
        Trainer.OPENRLHF: "--adam.lr",
        Trainer.LIGHTNING: UNNAMED,
        Trainer.STABLE_BASELINES: "learning_rate",
    },
)
GRADIENT_LIMIT = Knob(
    "the limit on the gradient norm",
    {
        Trainer.HUGGING_FACE: "max_grad_norm",
        Trainer.VERL: "actor_rollout_ref.actor.grad_clip",
        Trainer.OPENRLHF_RL: "--actor.max_norm",
        Trainer.OPENRLHF: "--max_norm",
        Trainer.LIGHTNING: "gradient_clip_val",
        Trainer.STABLE_BASELINES: "max_grad_norm",
    },
)
WARM_UP = Knob(
    "the number of warm-up steps",
    {
        Trainer.HUGGING_FACE: "warmup_steps",
        Trainer.VERL: "actor_rollout_ref.actor.optim.lr_warmup_steps",
        Trainer.OPENRLHF_RL: "--actor.lr_warmup_ratio",
        Trainer.OPENRLHF: "--lr_warmup_ratio",
        Trainer.LIGHTNING: UNNAMED,
    },
)
BATCH_SIZE = Knob(
    "the batch size",
    {
        Trainer.HUGGING_FACE: "gradient_accumulation_steps",
        Trainer.VERL: "data.train_batch_size",
        Trainer.OPENRLHF_RL: "--train.batch_size",
        Trainer.OPENRLHF: "--train.batch_size",
        Trainer.LIGHTNING: "accumulate_grad_batches",
        Trainer.STABLE_BASELINES: "n_steps",
    },
)
KL_WEIGHT = Knob(
    "the weight of the KL term",
    {
        Trainer.TRL_GROUPED: "beta",
        Trainer.TRL_ONLINE_DPO: "beta",
        Trainer.TRL_PPO: "kl_coef",
        Trainer.VERL_KL_IN_LOSS: "actor_rollout_ref.actor.kl_loss_coef",
        Trainer.VERL_KL_IN_REWARD: "algorithm.kl_ctrl.kl_coef",
        Trainer.VERL: UNNAMED,
        Trainer.OPENRLHF_RL: "--algo.kl.init_coef",
    },
)
PREFERENCE_BETA = Knob("beta", {Trainer.TRL_PREFERENCE: "beta", Trainer.OPENRLHF: "--model.beta"})
UPDATES_PER_BATCH = Knob(
    "the number of passes over each batch",
    {
        Trainer.TRL_GROUPED: "num_iterations",
        Trainer.TRL_PPO: "num_ppo_epochs",
        Trainer.VERL: "actor_rollout_ref.actor.ppo_epochs",
        Trainer.OPENRLHF_RL: "--train.max_epochs",
        Trainer.STABLE_BASELINES: "n_epochs",
    },
    floor=1,
)
GROUP_SIZE = Knob(
    "the number of completions per prompt",
    {
        Trainer.TRL_GROUPED: "num_generations",
        Trainer.VERL: "actor_rollout_ref.rollout.n",
        Trainer.OPENRLHF_RL: "--rollout.n_samples_per_prompt",
    },
    other_names=("group_size",),
)
TEMPERATURE = Knob(
    "the sampling temperature",
    {
        Trainer.TRL_GROUPED: "temperature",
        Trainer.TRL_PPO: "temperature",
        Trainer.TRL_ONLINE_DPO: "temperature",
        Trainer.HUGGING_FACE: UNNAMED,
        Trainer.VERL: "actor_rollout_ref.rollout.temperature",
        Trainer.OPENRLHF_RL: "--rollout.temperature",
    },
)
COMPLETION_LIMIT = Knob(
    "the length limit",
    {
        Trainer.TRL_GROUPED: "max_completion_length",
        Trainer.TRL_PPO: "response_length",
        Trainer.TRL_ONLINE_DPO: "max_new_tokens",
        Trainer.HUGGING_FACE: UNNAMED,
        Trainer.VERL: "data.max_response_length",
        Trainer.OPENRLHF_RL: "--rollout.max_new_tokens",
    },
)
SEQUENCE_LIMIT = Knob(
    "the longest sequence allowed",
    {
        Trainer.TRL_SFT: "max_length",
        Trainer.TRL_PREFERENCE: "max_length",
        Trainer.HUGGING_FACE: UNNAMED,
        Trainer.OPENRLHF: "--data.max_len",
        Trainer.LIGHTNING: UNNAMED,
    },
)
ENTROPY_BONUS = Knob(
    "the entropy bonus",
    {
        Trainer.TRL_GRPO: "entropy_coef",
        Trainer.VERL: "actor_rollout_ref.actor.entropy_coeff",
        Trainer.OPENRLHF_RL: "--actor.entropy_coef",
        Trainer.STABLE_BASELINES: "ent_coef",
    },
    floor=0,
)
UPPER_CLIP = Knob(
    "the upper clipping bound",
    {
        Trainer.TRL_GRPO: "epsilon_high",
        Trainer.VERL: "actor_rollout_ref.actor.clip_ratio_high",
        Trainer.OPENRLHF_RL: "--actor.eps_clip_low_high",
    },
)
KNOBS = (
    LEARNING_RATE,
    GRADIENT_LIMIT,
    WARM_UP,
    BATCH_SIZE,
    KL_WEIGHT,
    PREFERENCE_BETA,
    UPDATES_PER_BATCH,
    GROUP_SIZE,
    TEMPERATURE,
    COMPLETION_LIMIT,
    SEQUENCE_LIMIT,
    ENTROPY_BONUS,
    UPPER_CLIP,
)
# Only for `amounts_to`.
DURATION = Knob("the length of training")
PROMPT_DIFFICULTY = Knob("the difficulty of the prompts")

# The advice names the checkpoint, or leaves this out if the page recommends the last one.
GO_BACK = Tip("Go back to an earlier checkpoint", amounts_to=lower(DURATION))
STOP_EARLIER = Tip("Train for fewer steps next time", amounts_to=lower(DURATION))
HARDER_PROMPTS = Tip("Move to harder prompts or a stricter reward", amounts_to=higher(PROMPT_DIFFICULTY))
READ_COMPLETIONS = Tip(
    "Read some completions",
    {Trainer.TRL_GROUPED: "log_completions=True", Trainer.VERL: "trainer.rollout_data_dir=DIR"},
)
PAY_FORMAT_IF_RIGHT = Tip("Pay for format only with a right answer")
WARM_UP_SUPERVISED = Tip("Give partial credit, or warm up with supervised training")
