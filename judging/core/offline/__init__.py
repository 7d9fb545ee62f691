"""A judge that needs no key and no download: it matches words, figures and dates."""

from judging.core.offline.judge import OfflineJudge
from judging.core.offline.weights import VERSION

__all__ = ["VERSION", "OfflineJudge"]
