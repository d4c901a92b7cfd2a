"""Set before NumPy is imported, as the command does: idle threads of its library spin on the other cores."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
