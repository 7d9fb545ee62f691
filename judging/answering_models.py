"""Which models answer for a judge. A provider can move an alias to another model."""
