"""What cannot be drawn, for the warnings."""


class Omissions:
    """What a figure has and its picture will not, each thing once."""

    def __init__(self) -> None:
        self.things: dict[str, None] = {}
        self.changes: dict[str, None] = {}
        self.count = 0

    def leave_out(self, what: str) -> None:
        """A thing that has no vector form."""
        self.things[what] = None
        self.count += 1

    def note(self, message: str) -> None:
        """A difference in how something looks."""
        self.changes[message] = None
