"""What a job printed, to a terminal or in a notebook."""
