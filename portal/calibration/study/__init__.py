"""The judge study's pages. They show single ratings and unpublished work, so only to staff."""
