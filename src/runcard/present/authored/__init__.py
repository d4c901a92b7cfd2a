"""The author's own text, with charts, tables and numbers that come from the runs."""
