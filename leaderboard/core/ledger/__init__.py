"""The format of a benchmark's ledger. It is published, so never change how a hash is computed."""
