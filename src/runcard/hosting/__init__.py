"""`init --pages`: a repository from which git takes what the report reads, and nothing private."""
