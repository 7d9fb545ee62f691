"""Labels that measure a judge. They never change a score."""
