"""Rooms and corridors from a binary partition of a rectangle."""
