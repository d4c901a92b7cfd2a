"""Settle what the project is: which records are one run, and whose each score, config and completion is."""
