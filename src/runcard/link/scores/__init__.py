"""Whose each benchmark score is, and which scores are alike."""
