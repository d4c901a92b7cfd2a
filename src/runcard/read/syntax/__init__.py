"""The syntax of files, with no knowledge of runs."""
