"""Results in, Vega-Lite out."""
