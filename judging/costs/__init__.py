"""What paid judging has cost, and what it is likely to cost."""
