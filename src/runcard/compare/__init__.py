"""Put runs and scores side by side, where that is fair."""
