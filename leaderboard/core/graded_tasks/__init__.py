"""Reading tables of tasks that were graded elsewhere."""
