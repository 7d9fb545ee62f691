"""The fitted constants, as `scripts/fit_offline_judge.py` prints them."""

from judging.core.offline.evidence import Features

# Stored votes name this. Change it with any weight, and with anything that changes a match.
VERSION = "terms-1"

# A cell's strength is the weighted mean of its features, from 0 to 1.
WEIGHTS = Features(mean_point=0.4, weakest_point=0.2, whole_claim=0.4)
CORRECT_FROM = 0.42
PARTIAL_FROM = 0.32
