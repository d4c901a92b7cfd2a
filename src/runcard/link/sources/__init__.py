"""From classified files to sources: the files that make up a run, and are read together."""
