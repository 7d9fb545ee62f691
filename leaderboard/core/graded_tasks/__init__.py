"""Reading the results of tasks that were graded elsewhere. Begin at `results.read_graded`."""
