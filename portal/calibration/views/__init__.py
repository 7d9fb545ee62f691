"""The pages for labelling cells and for comparing judges with those labels."""
