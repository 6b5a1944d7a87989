"""Image coding: a BSP tree with a constant or linear colour in each leaf. `container` has the format.

Posts stand evenly along a cell's edges, and a cut joins two. Each cut has a grade, from about 6 posts to one
every 0.75 pixels, so that it pays only for the precision it needs. Running sums along rows price a cut in
time proportional to its length. Several cuts of each cell are judged by the small greedy tree that grows
below them, at most three levels ahead.
"""
