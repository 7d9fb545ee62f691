"""Human-checked recall: an entry's recall by people's ratings of a random sample of its cells."""
