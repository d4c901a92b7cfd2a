"""A file in, records out: logs, scores, completions and configs."""
