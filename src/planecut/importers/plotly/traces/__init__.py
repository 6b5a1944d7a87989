"""One module for each type of trace."""
