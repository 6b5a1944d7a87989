"""Methods and indexes side by side."""
