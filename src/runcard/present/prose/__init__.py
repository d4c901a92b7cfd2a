"""Claims in words. Nothing here decides what is true. Pages, the terminal and exports call `passages`."""
