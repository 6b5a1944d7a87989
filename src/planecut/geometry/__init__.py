"""Polygons, polylines and how they hang together, as plain arrays."""
