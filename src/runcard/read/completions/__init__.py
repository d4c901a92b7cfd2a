"""The completions that a run saved. They are indexed when the run is read, and their texts stay on disk."""
