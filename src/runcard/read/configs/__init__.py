"""A run's settings, and the words in them that could identify its author."""
