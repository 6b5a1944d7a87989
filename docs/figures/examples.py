"""Draws the pictures of the named pages again, by running the examples and the scripts that they show.

python docs/figures/examples.py gallery tutorial
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1]
sys.path.append(str(DOCS.parent / "tests"))

from test_docs import run_page  # noqa: E402

for name in sys.argv[1:]:
    page = DOCS / f"{name}.md"
    with tempfile.TemporaryDirectory() as folder:
        result = run_page(page, Path(folder))
        if result.returncode:
            sys.exit(result.stderr)
        for image in re.findall(r"\]\(images/(.+?)\)", page.read_text(encoding="utf-8")):
            if (drawn := Path(folder, "empty", image)).exists():
                shutil.copyfile(drawn, DOCS / "images" / image)
