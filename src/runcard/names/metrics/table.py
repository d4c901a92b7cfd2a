"""The one table of what a key means."""

from dataclasses import dataclass

from runcard.names.metrics.roles import Role

UP, DOWN, NEITHER = 1, -1, 0

SECTIONS = {
    "reward": "Reward",
    "objective": "Loss and scores",
    "policy": "Policy",
    "generation": "Generation",
    "optimisation": "Optimisation",
    "evaluation": "Evaluation",
    "other": "Other",
}


@dataclass(frozen=True)
class Entry:
    role: Role
    title: str
    section: str
    direction: int
    # Space-separated spellings, TRL's first. Where a run logs several, the earliest fills the role.
    keys: str
    help: str


# fmt: off
ENTRIES = (
    Entry(Role.REWARD, "Reward", "reward", UP,
          "reward objective/scores critic/score/mean rollout/reward_mean rollout/ep_rew_mean "
          "episodic_reward episode_reward self_distillation/reward_mean rollout/raw_reward",
          "The mean score of the sampled completions. This is what training tries to raise."),
    Entry(Role.REWARD_STD, "Reward spread", "reward", NEITHER,
          "reward_std group_reward_std rollout/reward_std reward_group_std "
          "self_distillation/group_reward_std_mean self_distillation/reward_std",
          "How much rewards differ: within a group up to TRL 0.26, over the batch from 0.27. "
          "Near 0 there is nothing to learn from."),
    Entry(Role.TIED, "Tied groups", "reward", DOWN,
          "frac_reward_zero_std frac_zero_std_groups self_distillation/flat_group_fraction",
          "The share of groups whose completions all scored the same. Such a group teaches nothing."),
    Entry(Role.MAX_REWARD, "Highest reward", "reward", NEITHER,
          "critic/score/max reward_max self_distillation/reward_max",
          "The best score in the batch. Where it equals the lowest, there is nothing to learn from."),
    Entry(Role.MIN_REWARD, "Lowest reward", "reward", NEITHER,
          "critic/score/min reward_min self_distillation/reward_min",
          "The worst score in the batch."),
    Entry(Role.MAX_ADVANTAGE, "Highest advantage", "reward", NEITHER,
          "critic/advantages/max",
          "Where this and the lowest are both 0, every group was tied."),
    Entry(Role.MIN_ADVANTAGE, "Lowest advantage", "reward", NEITHER,
          "critic/advantages/min",
          "How far the worst completion fell short of what was expected of it."),
    Entry(Role.PENALISED_REWARD, "Reward after the KL penalty", "reward", UP,
          "objective/rlhf_reward critic/rewards/mean",
          "The score, less the penalty for leaving the reference model."),
    Entry(Role.KL_PENALTY, "KL penalty", "reward", NEITHER,
          "objective/non_score_reward",
          "What is taken off the score for leaving the reference model."),
    Entry(Role.PREFERENCE_ACCURACY, "Preference accuracy", "reward", UP,
          "rewards/accuracies",
          "How often the chosen answer outranks the rejected one. Chance is 0.5."),
    Entry(Role.MARGIN, "Reward margin", "reward", UP,
          "rewards/margins margin",
          "By how much the chosen answer outranks the rejected one."),
    Entry(Role.CHOSEN, "Reward of chosen answers", "reward", NEITHER,
          "rewards/chosen chosen_reward",
          "Beta times the log-probability, against the reference if there is one. It often falls a little."),
    Entry(Role.REJECTED, "Reward of rejected answers", "reward", NEITHER,
          "rewards/rejected reject_reward",
          "It should fall faster than the reward of the chosen answers."),
    Entry(Role.LOSS, "Loss", "objective", DOWN,
          "loss gpt_loss loss_mean training_loss",
          "What training minimises. Evaluation loss that climbs while this falls means overfitting."),
    Entry(Role.ACCURACY, "Accuracy", "objective", UP,
          "accuracy acc overall_accuracy acc_mean",
          "The share of right predictions."),
    Entry(Role.F1, "F1", "objective", UP,
          "f1 overall_f1 macro_f1 f1_macro f1_score",
          "The harmonic mean of precision and recall."),
    Entry(Role.TOKEN_ACCURACY, "Token accuracy", "objective", UP,
          "mean_token_accuracy token_acc",
          "The share of target tokens that the model ranks first."),
    Entry(Role.NLL, "NLL loss", "objective", DOWN,
          "nll_loss sft_loss",
          "The language-model part of the loss. Unlike the total, its scale does not depend on beta."),
    Entry(Role.KL, "KL to the reference", "policy", NEITHER,
          "kl actor/kl_loss actor/reward_kl_penalty critic/kl",
          "How far the policy has moved from the reference, per token. Slow growth is normal."),
    Entry(Role.SEQUENCE_KL, "KL to the reference, per response", "policy", NEITHER,
          "objective/kl",
          "Summed over a response, so far larger than a per-token KL."),
    Entry(Role.UPDATE_KL, "KL to the previous policy", "policy", NEITHER,
          "policy/approxkl_avg actor/ppo_kl ppo_kl approx_kl",
          "The size of one update. It says nothing of the distance from the reference."),
    Entry(Role.ENTROPY, "Entropy", "policy", NEITHER,
          "entropy policy/entropy_avg actor/entropy actor/entropy_loss entropy/mean entropy_loss",
          "How undecided the model is, per token. It falls in most good runs."),
    Entry(Role.SEQUENCE_ENTROPY, "Entropy, per response", "policy", NEITHER,
          "objective/entropy",
          "Summed over a response, so it also follows the length."),
    Entry(Role.CLIPPED, "Clipped updates", "policy", NEITHER,
          "clip_ratio/region_mean clip_ratio policy/clipfrac_avg actor/pg_clipfrac ppo_clip_ratio "
          "clip_fraction",
          "The share of tokens whose policy ratio was clipped. Always 0 if each batch is used once."),
    Entry(Role.CHOSEN_LOGP, "Log-probability of chosen answers", "policy", NEITHER,
          "logps/chosen",
          "If this falls far, the model is unlearning the good answers too."),
    Entry(Role.REJECTED_LOGP, "Log-probability of rejected answers", "policy", NEITHER,
          "logps/rejected",
          "Training pushes this down."),
    Entry(Role.SAMPLER_GAP, "Sampler and trainer gap", "policy", DOWN,
          "sampling/sampling_logp_difference/mean train_rollout_logprob_abs_diff",
          "How far the rollout engine's log-probabilities are from the trainer's. About 0.01 is ordinary."),
    Entry(Role.SAMPLER_PROBABILITY_GAP, "Sampler and trainer gap, in probability", "policy", DOWN,
          "training/rollout_probs_diff_mean",
          "How far the rollout engine's probabilities are from the trainer's. About 0.004 is ordinary."),
    Entry(Role.SAMPLER_KL, "KL from the sampler to the trainer", "policy", DOWN,
          "rollout_corr/kl rollout_corr/k3_kl vllm_kl mismatch_kl",
          "How far the rollout engine's policy is from the trainer's. About 0.001 is ordinary."),
    Entry(Role.IMPORTANCE, "Importance ratio", "policy", NEITHER,
          "sampling/importance_sampling_ratio/mean",
          "The weight that corrects for the rollout engine. Far under 1, much of the update is dropped."),
    Entry(Role.LENGTH, "Completion length", "generation", NEITHER,
          "completions/mean_length completion_length response_length/mean response_length "
          "rollout/response_length_mean",
          "Mean tokens per completion. Either direction is fine while the reward rises."),
    Entry(Role.TRUNCATED, "Cut-off completions", "generation", DOWN,
          "completions/clipped_ratio response_length/clip_ratio "
          "response_clip_ratio rollout/truncated_rate completions/truncated_fraction",
          "The share of completions that hit the length limit before they ended."),
    Entry(Role.ENDED, "Finished completions", "generation", UP,
          "val/contain_eos_token",
          "The share of completions that end with the end-of-sequence token."),
    Entry(Role.MAX_LENGTH, "Longest completion", "generation", NEITHER,
          "completions/max_length response_length/max",
          "Averaged over the batches since the last log. A flat top shows the length limit."),
    Entry(Role.MIN_LENGTH, "Shortest completion", "generation", NEITHER,
          "completions/min_length response_length/min",
          "Averaged over the batches since the last log."),
    Entry(Role.FINISHED_LENGTH, "Length of finished completions", "generation", NEITHER,
          "completions/mean_terminated_length",
          "Leaves out those that were cut off, and reads 0 when none finished."),
    Entry(Role.CHARACTERS, "Characters per completion", "generation", NEITHER,
          "text/characters",
          "Counted in the saved completions."),
    Entry(Role.LOOPS, "Loops", "generation", NEITHER,
          "text/loops",
          "The share of saved completions that mostly repeat themselves."),
    Entry(Role.EMPTY, "Empty answers", "generation", NEITHER,
          "text/empty",
          "The share of saved completions with no text."),
    Entry(Role.IDENTICAL_GROUPS, "Identical groups", "generation", NEITHER,
          "text/identical_groups",
          "The share of prompts whose saved completions are all the same. Short answers often are."),
    Entry(Role.STRAY_SCRIPT, "Stray scripts", "generation", NEITHER,
          "text/stray_script",
          "The share of saved completions with letters of a script that neither prompt nor run uses."),
    Entry(Role.TOOL_CALLS, "Tool calls", "generation", NEITHER,
          "tools/call_frequency total_tool_calls metrics/total_tool_calls episode/tool_call_count/mean "
          "tool_call_counts/mean env/number_of_valid_search",
          "Calls per episode that the trainer parsed. One that it could not parse is not counted."),
    Entry(Role.TOOL_FAILURES, "Failed tool calls", "generation", NEITHER,
          "tools/failure_frequency",
          "The share of calls that raised an exception; 0 without calls. It misses a returned error."),
    Entry(Role.TURNS, "Turns", "generation", NEITHER,
          "num_turns/mean training/num_turns/mean aux/num_turns/mean num_turns metrics/num_turns "
          "agg/all/num_turns/mean agg/effective/num_turns/mean env/all/turns_per_episode "
          "avg_turns_per_sample episode/num_turns episode/length/mean multi_turn_metric/round_number_mean",
          "Per episode. verl also counts the prompt and each result: 2 without a tool, 4 after one round."),
    Entry(Role.MIN_TURNS, "Fewest turns", "generation", NEITHER,
          "num_turns/min training/num_turns/min aux/num_turns/min",
          "Of the shortest episode in the batch."),
    Entry(Role.WRITTEN_CALLS, "Calls written", "generation", NEITHER,
          "text/calls",
          "Tool calls per saved episode, whether or not they ran."),
    Entry(Role.UNANSWERED_CALLS, "Unanswered calls", "generation", NEITHER,
          "text/unanswered_calls",
          "The share of the calls in saved episodes that got no result."),
    Entry(Role.FAILED_CALLS, "Errors from tools", "generation", NEITHER,
          "text/tool_errors",
          "The share of the results in saved episodes that are errors."),
    Entry(Role.MODEL_TURNS, "Turns of the model", "generation", NEITHER,
          "text/turns",
          "How often the model spoke in a saved episode."),
    Entry(Role.GRAD_NORM, "Gradient norm", "optimisation", NEITHER,
          "grad_norm actor/grad_norm actor_grad_norm",
          "Measured before clipping, so values over max_grad_norm are ordinary. At 0, nothing is learned."),
    Entry(Role.LEARNING_RATE, "Learning rate", "optimisation", NEITHER,
          "learning_rate lr actor/lr actor_lr",
          "Set by the schedule. A decay flattens every other curve too."),
    Entry(Role.POLICY_LOSS, "Policy loss", "optimisation", NEITHER,
          "loss/policy_avg policy_loss actor/pg_loss policy_gradient_loss actor/loss "
          "self_distillation/policy_loss",
          "It follows the advantages, and is no measure of progress."),
    Entry(Role.VALUE_LOSS, "Value loss", "optimisation", DOWN,
          "loss/value_avg critic/vf_loss critic_loss value_loss",
          "The critic's error in predicting the return."),
    Entry(Role.TOKENS, "Tokens", "other", NEITHER,
          "num_tokens num_input_tokens_seen total_tokens",
          "The running total of tokens, prompts included."),
)

# Stands in for the loss in a run with a reward.
RL_LOSS = Entry(Role.RL_LOSS, "Loss", "optimisation", NEITHER, "loss",
                "No measure of progress here: it starts near 0, and rises with KL in a healthy run.")

# Evaluation scores with no usual prefix: a pattern that holds the set's name, and the key it stands for.
EVALUATED = (
    (r"(?:val/)?test_score/(.+)", "reward"),
    (r"val[-_]core[/_](.+)[/_](?:reward|acc|score)[/_]mean(?:@|_at_|_)\d+", "reward"),
    (r"eval[_/](.+)_pass1", "accuracy"),
    (r"eval/mean_reward()", "reward"),
)

# Scores that sum up a whole evaluation, unlike a precision or the F1 of one class.
OVERALL_SCORES = (
    r"(sacre)?bleu|chrf|rouge_?l|exact_match|em|matthews_correlation|mcc|spearmanr|wer|map|(mean_|m)?iou"
    r"|(roc_)?auc|auroc|top_?1|pass(@|_at_)1|win_rate"
)
# Reward functions that only punish, and those that are meant to give way to the task.
PENALTIES = r"penal|overlong"
SHAPING = rf"{PENALTIES}|len(gth)?(_|/|$)|repet|brevity"

# For keys with no entry: a pattern, then the section, the direction and how to read it.
# A key that fits none may be a score that `scores.py` lists.
FAMILIES = (
    (r"^clip_ratio/", "policy", NEITHER, "The share of tokens whose ratio was clipped on this side."),
    (r"^sampling/", "policy", NEITHER, "How the rollout engine and the trainer differ."),
    (r"^logits/", "policy", NEITHER, "The mean logit. It has no good or bad direction."),
    (r"^log_odds", "policy", UP, "How strongly the odds favour the chosen answer."),
    (r"terminated_length$", "generation", NEITHER, "Of finished completions only; 0 when none finished."),
    (r"^env/[^/]+/(stop/|(max_turns|tool_stopped)$)", "generation", NEITHER,
     "1 if any episode of the batch ended so, and else absent. It is no rate."),
    (r"^(?!timing).*(num_turns|stop_condition|termination_reason)/", "generation", NEITHER, ""),
    (r"^(completions|tools)/", "generation", NEITHER, ""),
    (r"runtime$|_per_second$|step_time$|^(time|timing|timing_s|perf|profiling)/|^train_speed",
     "other", NEITHER, "Speed, not quality."),
)
# fmt: on
