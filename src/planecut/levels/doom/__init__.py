"""Doom levels: the lines of a map, and the rooms that they enclose."""
