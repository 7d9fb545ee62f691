"""The pages for rating cells and for comparing judges with those ratings."""
