"""Benchmark scores: which files hold them, and what they say."""
