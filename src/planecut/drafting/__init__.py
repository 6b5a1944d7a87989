"""Engineering sheets and pen plots."""
