"""What pages, the API and exports share when they show a board to one viewer."""
