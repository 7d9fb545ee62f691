"""Reading and writing NovaMart's folder layout, and the files that an export adds to it."""
