"""The interactive viewer. Only `screen` and `hud` call pygame."""
