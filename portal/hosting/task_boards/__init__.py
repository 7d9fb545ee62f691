"""Starting a task board in the browser, adding results to it, and correcting how it scores."""
