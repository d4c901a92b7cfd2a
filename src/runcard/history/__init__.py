"""`runcard keep`: a small copy of a project that outlasts a cleanup, and is fit to commit."""
