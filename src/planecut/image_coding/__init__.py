"""Image coding: a BSP tree with a constant or linear colour in each leaf. See docs/image-coding.md."""
