"""The arithmetic of precision: what the checked statements of an entry's books show."""
