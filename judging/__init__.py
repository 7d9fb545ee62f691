"""What does this book say? Knows labels, never entries or teams."""

import os

# Set before NumPy loads. The matrices here are small, and on a busy machine BLAS threads spend
# far longer waiting for each other than computing.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
