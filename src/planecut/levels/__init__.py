"""Scenes to walk through: dungeons and Doom maps."""
