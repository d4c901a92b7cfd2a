"""What is new in a project, how its unfinished runs stand, and what to run next."""
