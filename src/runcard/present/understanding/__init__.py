"""The project as it was understood, for `inspect`, `init` and the last section of the report."""
