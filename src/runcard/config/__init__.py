"""`runcard.toml`."""
