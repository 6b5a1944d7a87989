"""Paths for a sphere or disc, over a tree's convex cells and the portals between them.

`portals` finds where cells adjoin, and `gates` a place in each portal where the body fits. A `roadmap` links
the gates of each cell, and divides cells where that is in doubt. The core then pulls the route tight.
"""
