"""One run from its checkpoints, its launches and its copies in several formats."""
