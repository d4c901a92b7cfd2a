"""Types only: runs, scores, decisions and the project."""
