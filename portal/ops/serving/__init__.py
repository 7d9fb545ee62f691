"""`claimboard serve`: the site, a worker and the sweeper on one machine."""
