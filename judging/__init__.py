"""Decides which claims a book states. It knows books by label, and no entries or teams."""

import os
import sys

from judging.old_paths import OldPathFinder

sys.meta_path.insert(0, OldPathFinder())

# Set before NumPy loads. The matrices here are small, and on a busy machine BLAS threads spend
# far longer waiting for each other than computing.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
