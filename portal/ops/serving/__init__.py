"""The web server, and `claimboard serve`, which runs it beside a worker on one machine."""
