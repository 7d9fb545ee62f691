"""NovaMart's folder layout, read and written, with the files that an export adds to it."""
