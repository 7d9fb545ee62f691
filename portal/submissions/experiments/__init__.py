"""A team's daily work: experiments, its history, its baseline and its private comparisons."""
