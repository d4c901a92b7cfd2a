"""What the keys and columns of home-made results mean. Each list has the weightiest first."""

import re
from dataclasses import dataclass
from functools import lru_cache

from runcard.names.benchmarks import SPLITS, well_known


def _keys(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _counts_of(things: str) -> tuple[str, ...]:
    forms = ("n_{}", "num_{}", "total_{}", "{}_total", "number_of_{}", "{}_evaluated", "{}")
    return tuple(form.format(thing) for form in forms for thing in things.split())


ADAPTER = _keys("adapter adapter_path adapter_dir lora lora_path lora_dir lora_adapter peft peft_model")
CHECKPOINT = _keys("checkpoint_path checkpoint_dir ckpt_path ckpt_dir checkpoint ckpt checkpoint_name")
MODEL = _keys("model_path model_dir model_name_or_path model model_name model_id models")
PARENT = _keys("base_model base_model_name_or_path base_model_path base_model_name")
LABEL = _keys("label run_name run_id run cell name experiment experiment_name exp_name exp system tag")
GROUP = _keys("arm method condition variant algorithm algo approach setting config")
STEP = _keys("global_step step steps checkpoint_step ckpt_step train_step training_step iteration iter")
TRAINING_SEED = _keys("train_seed training_seed")
SAMPLING = _keys("temperature top_p do_sample")
# Rows that would otherwise be of one subject may differ in these.
VARIATIONS = _keys("stage epoch prompt_type prompt_style template mode decoding temperature lr learning_rate")
# Or in these, or in any setting that a report may show.
FURTHER_VARIATIONS = _keys("rank r alpha max_tokens budget size model_size params quantization dtype")
# They number the evaluations of one model.
REPEAT = _keys("seed eval_seed sampling_seed repeat repetition trial")

BENCHMARK = _keys(
    "benchmark benchmark_name bench eval_set test_set eval_dataset test_dataset dataset dataset_name "
    "task task_name data_source hf_dataset eval_file test_file"
)
SUBTASK = _keys("subtask subset language lang subject category domain topic level difficulty")
PROTOCOL = {
    "split": _keys("evaluation_split eval_split split dataset_split"),
    "shots": _keys("shots n_shot n_shots num_shots num_fewshot n_fewshot few_shot fewshot k_shot"),
    "limit": _keys("limit max_samples max_examples max_eval_samples"),
    "extractor": _keys("extractor answer_extractor extraction extraction_method"),
}

ITEM_COUNT = _counts_of("problems questions items examples tasks prompts instances episodes")
TOTAL = _keys("total n_total num_total total_count n_eval num_eval n_test n_evaluated num_evaluated n count")
# Of items, unless another key counts those.
SAMPLE_COUNT = _counts_of("samples")
SAMPLES_PER_ITEM = _keys(
    "samples_per_problem samples_per_question samples_per_item samples_per_prompt samples_per_task "
    "n_samples_per_problem num_samples_per_problem n_sampling num_generations n_generations"
)
COUNTS = (*ITEM_COUNT, *TOTAL, *SAMPLE_COUNT)
NUMBER_RIGHT = _keys(
    "correct n_correct num_correct correct_count total_correct passed n_passed num_passed "
    "solved n_solved num_solved"
)
VALUE = _keys("value score mean result")
ERROR = _keys("stderr std_err std_error standard_error se sem")

MARK = _keys(
    "is_correct correct iscorrect correctness passed is_passed pass solved is_solved resolved success "
    "is_success exact_match em acc accuracy pass@1 score scores"
)
QUESTION = _keys("question problem prompt query instruction input")
ITEM_ID = _keys(
    "question_id problem_id task_id item_id example_id instance_id unique_id doc_id qid uid source_index "
    "problem_idx question_idx id idx index sample_id"
)
PREDICTION = re.compile(r"(^|_)(pred|extracted|generat|response|completion|output|model_answer)")

CONTEXT = frozenset[str]().union(
    (*ADAPTER, *CHECKPOINT, *MODEL, *PARENT, *LABEL, *GROUP, *STEP, *TRAINING_SEED, *SAMPLING, *VARIATIONS),
    (*BENCHMARK, *SUBTASK, *COUNTS, *SAMPLES_PER_ITEM, *REPEAT, "k", "metric"),
    *PROTOCOL.values(),
)

# In the order in which one is taken for the main one. After `=` come further spellings.
_METRICS = """
    accuracy=acc=top1=top_1=top1_accuracy=top1_acc pass@1 exact_match=em pass_rate success_rate solve_rate
    resolve_rate=resolved_rate win_rate=winrate avg@k acc_norm score f1=f1_score macro_f1=f1_macro
    micro_f1=f1_micro maj@k pass@k precision recall auc=roc_auc=auroc bleu chrf rougeL=rougel=rouge_l
    rouge1=rouge_1 rouge2=rouge_2 wer cer perplexity=ppl
"""
_BY_SPELLING = {own: entry.partition("=")[0] for entry in _METRICS.split() for own in entry.split("=")}
_RANKS = list(dict.fromkeys(_BY_SPELLING.values()))
LOWER_IS_BETTER = {"wer", "cer", "perplexity"}
NO_SHARES = {*LOWER_IS_BETTER, "bleu", "chrf", "rougeL", "rouge1", "rouge2", "auc"}
_AT = re.compile(r"(?<![a-z])(pass|maj|majority|cons|avg|mean)_?(?:at|@)?_?(\d{1,4}|k)(?![a-z\d])")
_AT_NAMES = {"majority": "maj", "cons": "maj", "mean": "avg"}
_VOTE = {"sc", "maj", "majority", "vote", "voting", "self", "consistency"}
_VARIANTS = {"strict", "flexible", "lenient", "loose", "relaxed", "greedy", "normalized"}
_NEUTRAL = {"overall", "final", "mean", "avg", "average", "total", "answer", "eval", "pct", "percent"}
_OF_MODELS = re.compile(
    r"(^|_)(base|baseline|pretrained|untrained|original|before|after|trained|finetuned|tuned|ft|sft|dpo|grpo"
    r"|ppo|rl|lora|ours|instruct|teacher|student|best|last|final|checkpoint|ckpt|model|run|seed)(?![a-z])"
)
_NO_SCORE = re.compile(
    r"(^|_)(train|training|loss|rewards?|kl|entropy|lr|grad|tokens?|tok|time|seconds|secs?|s|ms|hours|latency"
    r"|speed|throughput|memory|vram|gb|cost|params?|parameters|size|len|length|format|formatted|parse|valid_json"
    r"|truncated|std|sd|stdev|stderr|se|sem|err|error|var|ci|ci95|low|lower|high|upper|delta|diff|difference"
    r"|gain|change|improvement|gap|p|min|max|threshold|target|weights?|ratios?|count|num|n|rank"
    r"|mix|mixer|mixing|mixture|probs|probabilities|proportions?|fractions?|sizes"
    r"|epochs?|steps?|year|date|id|index|unnamed|version|batch|beta|alpha|chance|random)(_|$)"
)
_OF_TRAINING = re.compile(r"(^|_)(loss|rewards?|kl|entropy|lr|learning_rate|grad_norm|advantages?)(_|$)")


@dataclass(frozen=True)
class Heading:
    """What a key says of the score under it. The metric is empty if it only names a benchmark."""

    metric: str
    benchmark: str = ""
    split: str = ""
    label: str = ""
    # Words that may name a task of the author's, or a part of one.
    unknown: str = ""


@lru_cache(maxsize=16_384)
def spelled(key: str) -> str:
    """`Pass at 1 (%)` is `pass@1_pct`."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", "_", key).lower().replace("%", " pct")
    text = "_".join(re.findall(r"(?:[^\W_]|@)+", re.sub(r"(?<=\w)\+(?!\w)", " plus", text)))
    return _AT.sub(lambda found: f"{_AT_NAMES.get(found[1], found[1])}@{found[2]}", text)


@lru_cache(maxsize=16_384)
def heading_of(key: str) -> Heading | None:
    """None for a key that holds no score."""
    if key in CONTEXT:
        return None
    words = key.split("_")
    benchmark, words = _benchmark_among(words)
    metric, words = _metric_among(words)
    if not (metric or benchmark) or is_no_score("_".join(words)):
        return None
    split = next((SPLITS[word] for word in words if word in SPLITS), "")
    words = [word for word in words if word not in SPLITS and word not in _NEUTRAL]
    if words and metric and _VOTE.issuperset(words):
        return Heading(metric if "@" in metric else "maj@k", benchmark, split)
    if words and metric and _VARIANTS.issuperset(words):
        return Heading("_".join([*words, metric]), benchmark, split)
    rest = "_".join(words)
    if "best" in words or (rest and metric in ("", "score")):
        return None
    if names_model(rest):
        return Heading(metric, benchmark, split, label=rest)
    return Heading(metric, benchmark, split, unknown=rest)


def _benchmark_among(words: list[str]) -> tuple[str, list[str]]:
    for span in _spans(words):
        if name := well_known(words[span]):
            return name, words[: span.start] + words[span.stop :]
    return "", words


def _metric_among(words: list[str]) -> tuple[str, list[str]]:
    if at := next((word for word in words if "@" in word and _AT.fullmatch(word)), None):
        return at, [word for word in words if word not in (at, "acc", "accuracy", "score", "rate")]
    for span in _spans(words):
        if name := _BY_SPELLING.get("_".join(words[span])):
            return name, [word for word in words[: span.start] + words[span.stop :] if word != "score"]
    return "", words


def _spans(words: list[str]) -> list[slice]:
    """The longest first."""
    return [slice(at, at + length) for length in (3, 2, 1) for at in range(len(words) - length + 1)]


def rank_of(metric: str) -> tuple[int, int]:
    """The lowest is the main one."""
    family, _, k = metric.partition("@")
    if metric in _RANKS:
        return _RANKS.index(metric), 0
    if f"{family}@k" in _RANKS and k.isdecimal():
        return _RANKS.index(f"{family}@k"), int(k)
    return _RANKS.index("acc_norm"), 1


def is_no_score(key: str) -> bool:
    """A timing, a count of tokens, a spread, a setting or the like."""
    return bool(_NO_SCORE.search(key))


@lru_cache(maxsize=4096)
def is_of_training(key: str) -> bool:
    return bool(_OF_TRAINING.search(key))


def names_model(key: str) -> bool:
    return bool(_OF_MODELS.search(key))
