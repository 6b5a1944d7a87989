"""The BSP-tree process: random partitions of the plane, and learning with them."""
