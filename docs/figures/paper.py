"""Draws the pictures of docs/paper-figures.md by running the scripts on that page."""

import re
from contextlib import chdir
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1]

if __name__ == "__main__":
    page = (DOCS / "paper-figures.md").read_text(encoding="utf-8")
    with chdir(DOCS / "images"):
        exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
