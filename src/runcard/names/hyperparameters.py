"""A run's settings: all are kept, but text is shown only under listed names, since some hold tokens."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

from runcard.common.masking import holds_credential
from runcard.names.name import without_spelled_seed
from runcard.names.paths import ends_in_home, users_in

Setting = str | int | float | bool
# None is a setting left unset. A table is the tuple of its keys; its values follow as `table.key`.
Fact = Setting | tuple[str, ...] | None
Facts = dict[str, Fact]

# Numbers, and choices among a trainer's own words.
_OF_THE_TRAINER = """
    learning_rate lr lr_scheduler_type warmup_steps warmup_ratio optim optimizer_name weight_decay
    adam_beta1 adam_beta2 adam_epsilon max_grad_norm num_train_epochs epochs max_steps batch_size
    train_batch_size per_device_train_batch_size gradient_accumulation_steps seed data_seed bf16 fp16
    dropout gradient_checkpointing label_smoothing_factor neftune_noise_alpha group_by_length
    logging_steps save_strategy save_steps eval_strategy eval_steps load_best_model_at_end
    metric_for_best_model greater_is_better logging_nan_inf_filter
    beta num_generations num_iterations steps_per_generation generation_batch_size max_prompt_length
    max_completion_length max_length max_seq_length temperature top_p top_k min_p repetition_penalty
    epsilon epsilon_high delta loss_type scale_rewards reward_weights multi_objective_aggregation
    importance_sampling_level mask_truncated_completions entropy_coef top_entropy_quantile
    use_vllm vllm_mode vllm_importance_sampling_mode sync_ref_model disable_dropout
    kl_coef cliprange vf_coef gamma lam num_ppo_epochs label_smoothing rpo_alpha
    packing completion_only_loss assistant_only_loss
    peft_type lora_rank lora_alpha lora_dropout target_modules use_dora use_rslora
    model model_type architectures hidden_size num_hidden_layers num_layers
    config_class num_processes gpu_model trl_version transformers_version pytorch_version peft_version
"""
TRAINER_SETTINGS = frozenset(_OF_THE_TRAINER.split())
# The main ones of verl, OpenRLHF, LLaMA-Factory, ms-swift and loops of one's own.
_OF_OTHERS = """
    adv_estimator advantage_estimator advantage.estimator kl_estimator kl.estimator kl_loss_type kl_loss_coef
    use_kl_loss use_kl_in_reward init_kl_coef kl.init_coef entropy_coeff clip_ratio_low clip_ratio_high
    eps_clip clip_eps clip_range loss_agg_mode policy_loss.loss_mode policy_loss_type rollout.n group_size
    n_samples_per_prompt rollout_batch_size ppo_mini_batch_size max_response_length max_new_tokens
    total_epochs num_epochs max_epochs num_episodes actor_learning_rate critic_learning_rate
    stage finetuning_type train_type tuner_type rlhf_type pref_loss pref_beta cutoff_len lora_target
    lora_r lora.r lora.rank lora.alpha optimizer scheduler lr_scheduler lr_schedule algorithm algo method
    accelerate_version datasets_version vllm_version deepspeed_version unsloth_version
"""
# The author's own names for things. A path among them is cut to its last part.
_OWN_WORDS = """
    model model_name model_id model_name_or_path model_path model.path model.name base_model pretrain
    dataset datasets dataset_name dataset_path dataset_id dataset.name dataset.path data.name data.path
    data_path train_dataset train_data train_file train_files prompt_data prompt_dataset
    reward_funcs reward_functions reward_fn reward_function rewards template
"""
# What `ReportCallback` records.
_OF_THE_RECORD = re.compile(r"code\.(commit|dirty|reward\.[^/\\]+)|data\.fingerprint")
# These are on a run's page. A name with a dot stands for the end of a nested one.
LISTED = TRAINER_SETTINGS.union(_OF_OTHERS.split(), _OWN_WORDS.split())
# Further text that is shown where runs differ in it.
_FURTHER_WORDS = """
    ref_model reward_model reward_model_path reward_pretrain teacher_model teacher_model_name_or_path
    adapter_name_or_path adapters lora_adapter_path sft_model_path init_from init_checkpoint tokenizer
    eval_dataset val_dataset val_data val_file val_files eval_file test_file dataset_config dataset_hf
    train_dataset_hf split train_split prompt_file prompt_path prompt_template_file prompt_template_path
    custom_reward_function.name custom_reward_function.path reward_manager reward_manager.name
    rollout.name optimizer.name scheduler.name algorithm.name env env_name env_id task task_name
    rewards.name datasets.name datasets.path datasets.id condition variant arm language lang
"""
_FURTHER_CHOICES = """
    kl_penalty truncation precision mixed_precision bias betas activation loss loss_fn baseline norm
    normalization reduction quantization warmup_style padding_side rollout_is init_lora_weights
"""
_NAMES_OF_THINGS = frozenset(_OWN_WORDS.split() + _FURTHER_WORDS.split())
_CHOICES = LISTED.union(_FURTHER_CHOICES.split())
# Under such a name, a single word is a choice.
_NAME_OF_CHOICE = re.compile(r"(.*_)?(type|mode|method|strategy|estimator|level|style|schedule|dtype)")
_SINGLE_WORD = re.compile(r"[A-Za-z][\w+-]{0,31}")
_SECRET_NAME = re.compile(
    r"""(.*_)?(passw(or)?d|pass|pwd|passphrase|pin|otp|secrets?|credentials?|auth|authorization|cookie)(_.*)?
    | (.*_)?((?<!per_)token|(api|access|private)?_?keys?)
    | (.*_)?(user(name)?|login|account|owner|author|entity|e?mail|phone|uid|gid|ip)
    | (.*_)?(user|account|job|chat|slack|telegram|client|tenant|org|project|run)_?id
    | .*[/\\@].*""",
    re.X | re.I,
)
_SECRET_TEXT = re.compile(
    r"""\b(hf_|sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|wandb_v1_)[\w-]{16} | \bAKIA[A-Z\d]{12}
    | [A-Za-z\d]{32} | \w@[\w-]+\.[a-z] | :// | ~/""",
    re.X,
)
# Its last part is the name of a user or a host.
_ENDS_IN_A_NAME = re.compile(r"(~|\w+://)[^/\\]*")
_SHORT_HASH = 8
_LISTED_BOOKKEEPING = {
    "seed",
    "data_seed",
    "logging_steps",
    "save_steps",
    "save_strategy",
    "eval_steps",
    "eval_strategy",
    "gpu_model",
}
# Unlisted settings that say where, when and under what name a run was made, and not what was trained.
_BOOKKEEPING = re.compile(
    r"""_(?!target_).*
    | (.*_)?(seeds?|random_state|port|host|hostname|pid|uuid|timestamp|date|datetime|url|endpoint)
    | (.*_)?(api_?key|password|secret|(hf|hub|auth|access)_token|num_workers|num_proc)
    | (.*_)?(wandb|tensorboard|mlflow|trackio|comet|neptune|swanlab|clearml|slurm|hub|resume)(_.*)?
    | (.*_)?(output|out|save|logs?|logging|tb|work|run|exp|experiment|results?|ckpt|cache|tmp)
      _?(dir|path|file|folder)
    | (checkpoints?|default_\w+|rollout_data|validation_data)_dir
    | (run|exp|experiment|project|job|trial|group)_?(name|id)
    | (save|logging|report|process|local_process)_(to|steps|strategy|total_limit|only_model|index)
    | (save|log|logging|eval|test|val|print|checkpoint|ckpt)_(every|interval|freq)\w*
    | log_(level|completions|unique)\w* | \w+_to_print
    | (local|global|node)_rank | (start|end|created)_(time|at)
    | (cuda_visible_)?devices? | gpu(_ids?)? | master_addr
    | (wandb|mlflow)\w* | (.*_)?(tags|webhook) | (results?|ckpt|output|logs?)_root | overwrite_output_dir
    | (.*_)?(ckpts?|checkpoints?)_to_keep | (save|eval)_(total_limit|on_start) | push_to_hub | plot_loss
    | project | notes | comment | description | logger | logging | verbose | disable_tqdm""",
    re.X | re.I,
)
# These make a run faster or smaller, and leave what it learns alone.
_SPEED = re.compile(
    r"""(.*_)?(gpu_memory_utilization|compile|workers|pin_memory|prefetch|offload|profiler?|timeout)(_.*)?
    | (.*_)?(gradient|activation)_checkpointing(_.*)? | (.*_)?(sleep_mode|enable_sleep|empty_cache)(_.*)?
    | (.*_)?(tensor|pipeline|sequence|expert)_(model_)?parallel_size | ddp_\w+
    | (.*_)?(peak_memory|memory_metrics|enforce_eager|free_cache_engine|prefix_caching|chunked_prefill)
    | (ppo|log_prob|forward)_(micro_batch_size|max_token_len)\w* | max_num_(seqs|batched_tokens)
    | (per_device_)?(eval|val)_batch_size | nnodes | n_gpus_per_node | (vllm_)?num_engines
    | use_cache | overwrite_cache | low_cpu_mem_usage""",
    re.X | re.I,
)
# Seeds are often launched days apart. What a commit changed shows in the other facts, if it matters.
_STATE_OF_THE_CODE = {"code.commit", "code.dirty"}
# These name the run only at the top: `model.name` is what was trained.
_OWN_LABELS = {"name", "id", "group", "output", "out", "token", "training_args"}
_ADDRESS_IN_MEMORY = re.compile(r" at 0x[0-9a-f]+", re.I)
# No longer than a float can tell apart, so that two ids never become equal.
_NUMBER = re.compile(r"-?(\d{1,15}(\.\d*)?|\.\d+)(e[-+]?\d{1,2})?", re.I | re.A)
_LOCAL_PATH = re.compile(r"[/~.$]|.*\\|[A-Za-z]:/|\w+://|.*/.*/")
_SAYS_TOO_LITTLE = re.compile(
    r"(?!lr$)\w\w?|(\d+\.)?(\d+|name|path|type|mode|enabled?|value|size|weight|coef|rank|alpha|_target_)"
)
LONGEST_SHOWN = 300
UNSET = "unset"


@lru_cache(maxsize=8192)
def is_listed(name: str) -> bool:
    # Such a table is a tracker's own, with a version for each package that is installed.
    if name.startswith("_"):
        return False
    return _is_among(name, LISTED) or bool(_OF_THE_RECORD.fullmatch(name))


def is_nested(name: str) -> bool:
    return "." in name


def shown(facts: Mapping[str, Fact]) -> dict[str, Setting]:
    """For a run's page: those that are listed and set."""
    settings = {}
    for name, fact in facts.items():
        if fact is not None and is_listed(name) and (value := showable(name, fact)) is not None:
            settings[name] = value
    return settings


def showable(name: str, value: Fact) -> Setting | None:
    """The value as a comparison may show it, or None. `Run.withheld` may still forbid it."""
    if isinstance(value, tuple) or _is_secret(name):
        return None
    if value is None:
        return UNSET
    if not isinstance(value, str):
        return value
    if _OF_THE_RECORD.fullmatch(name):
        return value[:_SHORT_HASH] if re.fullmatch("[0-9a-f]+", value) else None
    text = value[:LONGEST_SHOWN]
    if _is_among(name, _NAMES_OF_THINGS):
        text = _without_folders(value)
    elif not _is_among(name, _CHOICES) and not _is_single_choice(name, text):
        return None
    is_private = _SECRET_TEXT.search(text) or users_in(text) or holds_credential(text)
    return text if text and not is_private else None


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Each name's shortest end that no other has, and that still says something: `rollout.n`, not `n`."""
    ends_by_name = {name: _ends(name) for name in names}
    uses = Counter(end for ends in ends_by_name.values() for end in ends)
    short = {}
    for name, ends in ends_by_name.items():
        telling = (end for end in ends if uses[end] == 1 and not _SAYS_TOO_LITTLE.fullmatch(end))
        short[name] = name if _OF_THE_RECORD.fullmatch(name) else next(telling, name)
    return short


def comparable(facts: Mapping[str, Fact]) -> Facts:
    """What two seeds of one experiment have in common."""
    kept: Facts = {}
    for name, value in facts.items():
        if not is_compared(name):
            continue
        if isinstance(value, tuple):
            if keys := tuple(key for key in value if is_compared(f"{name}.{key}")):
                kept[name] = keys
        else:
            kept[name] = _comparable_text(value) if isinstance(value, str) else value
    return kept


@lru_cache(maxsize=8192)
def is_compared(name: str) -> bool:
    if _OF_THE_RECORD.fullmatch(name):
        return name not in _STATE_OF_THE_CODE
    return not _is_bookkeeping(name) and not any(map(_SPEED.fullmatch, _parts(name)))


def filled_in(facts: Mapping[str, Fact], further: Mapping[str, Fact]) -> Facts:
    """`facts` win wherever they have a value."""
    merged = dict(further)
    for name, value in facts.items():
        if value is not None or name not in merged:
            merged[name] = value
    return merged


def own_name(name: str) -> str:
    return name.rpartition(".")[2]


def _comparable_text(text: str) -> str | float:
    """A number is the same with or without quotes."""
    if _NUMBER.fullmatch(text):
        return float(text)
    return _ADDRESS_IN_MEMORY.sub("", without_spelled_seed(text))


def _parts(name: str) -> list[str]:
    return name.replace("-", "_").split(".")


def _ends(name: str) -> list[str]:
    """Shortest first."""
    parts = name.split(".")
    return [".".join(parts[start:]) for start in reversed(range(len(parts)))]


def _is_among(name: str, names: frozenset[str]) -> bool:
    """The place in a list does not count: `rewards.0.name` is `rewards.name`."""
    parts = [part for part in name.split(".") if not part.isdigit()]
    return own_name(name) in names or ".".join(parts[-2:]) in names


@lru_cache(maxsize=8192)
def _is_secret(name: str) -> bool:
    if _OF_THE_RECORD.fullmatch(name):
        return False
    snake_case = re.sub("(?<=[a-z])(?=[A-Z])", "_", name)
    return any(map(_SECRET_NAME.fullmatch, _parts(snake_case)))


def _is_single_choice(name: str, text: str) -> bool:
    return bool(_NAME_OF_CHOICE.fullmatch(own_name(name)) and _SINGLE_WORD.fullmatch(text))


def _without_folders(text: str) -> str:
    """Of a path, or a list of them. Empty if a last part would itself say too much."""
    items = re.split(r", ?", text[:LONGEST_SHOWN])
    if len(text) > LONGEST_SHOWN:
        # What is left of the last one may end in any of its folders.
        items[-1] = "…"
    for at, item in enumerate(items):
        if _LOCAL_PATH.match(item):
            path = item.partition("?")[0].rstrip("/\\")
            if ends_in_home(path) or _ENDS_IN_A_NAME.fullmatch(path):
                return ""
            items[at] = re.split(r"[/\\]", path)[-1]
    return ", ".join(items)


def _is_bookkeeping(name: str) -> bool:
    if name in LISTED:
        return name in _LISTED_BOOKKEEPING
    return name in _OWN_LABELS or any(
        part in _LISTED_BOOKKEEPING or _BOOKKEEPING.fullmatch(part) for part in _parts(name)
    )
