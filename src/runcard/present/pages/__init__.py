"""A report in, `{path: content}` out."""
