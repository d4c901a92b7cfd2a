"""Pure numbers on what a model wrote."""
