"""Figures, tables and numbers for a paper."""
