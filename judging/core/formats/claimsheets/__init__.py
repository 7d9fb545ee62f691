"""Claims from a spreadsheet or a pasted list, and claims as a spreadsheet."""
