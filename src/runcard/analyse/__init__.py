"""Pure numbers: no files, no prose, no drawing."""
