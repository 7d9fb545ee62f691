"""The fitted constants, as `scripts/fit_offline_judge.py` prints them."""

from judging.core.offline.evidence import Features

# Stored with the judge. Raise it when you change a weight, or anything that changes a match.
VERSION = "terms-2"

# A cell's strength is the weighted sum of its features.
WEIGHTS = Features(point_share=0.137, claim_share=0.359, claim_weight=0.226, simplicity=0.278)
CORRECT_FROM = 1.344
PARTIAL_FROM = 1.257
