"""What every part may use: errors, numbers as text, colours, the cache, and the patterns of secrets."""
