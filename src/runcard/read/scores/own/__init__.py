"""Files of scores that people write with code of their own."""
