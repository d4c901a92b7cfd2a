"""Statistics of benchmark scores. A share counts from 0 to 1 here, whatever its file does."""
