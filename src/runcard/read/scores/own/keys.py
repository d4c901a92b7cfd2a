"""The keys and columns around a score, as `spelled` gives them. Each list has the weightiest first."""

import re


def _keys(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _counts_of(things: str) -> tuple[str, ...]:
    forms = ("n_{}", "num_{}", "total_{}", "{}_total", "number_of_{}", "{}_evaluated", "{}")
    plurals = [form.format(thing) for form in forms for thing in things.split()]
    return (*plurals, *(f"{thing.removesuffix('s')}_count" for thing in things.split()))


ADAPTER = _keys("adapter adapter_path adapter_dir lora lora_path lora_dir lora_adapter peft peft_model")
CHECKPOINT = _keys("checkpoint_path checkpoint_dir ckpt_path ckpt_dir checkpoint ckpt checkpoint_name")
MODEL_NAME = _keys("model model_name model_id models")
MODEL = (*_keys("model_path model_dir model_name_or_path"), *MODEL_NAME)
WEIGHTS = (*ADAPTER, *CHECKPOINT, *MODEL)
PARENT = _keys("base_model base_model_name_or_path base_model_path base_model_name")
LABEL = _keys("label run_name run_id run cell name experiment experiment_name exp_name exp system tag")
GROUP = _keys("arm method condition variant algorithm algo approach setting config")
NAMING = (*WEIGHTS, *LABEL, *GROUP)
BEFORE_TRAINING = _keys("base baseline pretrained untrained before")
STEP = _keys("global_step step steps checkpoint_step ckpt_step train_step training_step iteration iter")
TIME = (*STEP, "epoch")
TRAINING_SEED = _keys("train_seed training_seed")
SAMPLING = _keys("temperature top_p do_sample")
# Rows that would otherwise be of one subject may differ in these.
VARIATIONS = _keys("stage epoch mode lr learning_rate")
# Or in these, or in any setting that a report may show.
FURTHER_VARIATIONS = _keys("rank r alpha max_tokens budget size model_size params quantization dtype")
# Rows that differ in one of these were measured in different ways.
MEASURING = _keys("prompt system_prompt template chat_template decoding temperature top_p judge grader")
# Under this key, a row is given its cells of such columns.
SETUP = "measured_with"
DATE = _keys("date timestamp datetime eval_date evaluated_at created_at time")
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
    "prompt": _keys("prompt_type prompt_style prompt_name prompting"),
}

ITEM_COUNT = _counts_of(
    "problems questions items examples tasks prompts instances episodes games records cases"
)
TOTAL = _keys(
    "total n_total num_total total_count n_eval num_eval n_test n_evaluated num_evaluated total_evaluated "
    "total_completed n count"
)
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

# An item's mark: keys that ask for a yes or a no, those of metrics, and those that may hold anything.
VERDICT = _keys("is_correct correct iscorrect correctness passed is_passed")
PLAIN_MARK = (
    *VERDICT,
    *_keys("pass solved is_solved resolved success is_success exact_match em acc accuracy pass@1"),
)
MARK = (*PLAIN_MARK, "score", "scores")
SAMPLES = _keys("samples generations completions responses attempts outputs")
PLAIN_QUESTION = _keys("question problem")
QUESTION = (*PLAIN_QUESTION, *_keys("prompt query instruction input"))
# The columns to quote, the fullest first. An `output` is the model's only if nothing else is.
GIVEN_ANSWER = _keys(
    "response model_response completion generation generated_text model_output model_answer prediction pred "
    "predicted predicted_answer pred_answer extracted_answer extracted output"
)
EXPECTED_ANSWER = _keys(
    "gold gold_answer ground_truth expected expected_answer correct_answer target reference"
)
CHOICES = _keys("choices options a option_a choice_a endings answers")
# These may number rows of any kind.
ROW_ID = _keys("id idx index")
ITEM_ID = (
    *_keys("question_id problem_id task_id item_id example_id instance_id unique_id doc_id qid uid"),
    *_keys("prompt_id case_id scenario_id episode_id source_index problem_idx question_idx"),
    *ROW_ID,
    "sample_id",
)
PREDICTION = re.compile(r"(^|_)(pred|extracted|generat|response|completion|output|model_answer)")

# What stands in these belongs to the object around them.
ENVELOPES = _keys(
    "results result metrics summary scores overall eval evaluation stats eval_results evaluation_results "
    "overall_metrics aggregate combined eval_metrics test_metrics final_metrics final_results "
    "statistics summary_statistics summary_stats"
)
NOTES = _keys("metadata meta info config args settings params eval_config generation")
AVERAGES = _keys("avg average mean overall macro sum")

# All that describes a score, and is handed down to the scores further in.
CONTEXT = frozenset[str]().union(
    (*NAMING, *PARENT, *STEP, *TRAINING_SEED, *SAMPLING, *VARIATIONS),
    (*BENCHMARK, *SUBTASK, *COUNTS, *SAMPLES_PER_ITEM, *REPEAT, *DATE, SETUP, "k", "metric"),
    *PROTOCOL.values(),
)
