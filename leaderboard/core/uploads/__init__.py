"""Reading the parts of an upload: archives, metadata and run numbers."""
