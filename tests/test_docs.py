"""The manual's examples run. A page's `python` and `sh` blocks go in order, in one empty folder."""

import json
import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(
    r"^ *(?P<fence>`{3,})(?P<language>\w*).*\n(?P<code>(?s:.*?))^ *(?P=fence) *$", re.MULTILINE
)
INCLUDE = re.compile(r'```py\n--8<-- "(.+)"\n')

# One process a page: its Python blocks share their names, and what they switch on stays out of other tests.
RUNNER = """
import json, subprocess, sys
page, blocks = json.load(sys.stdin)
names = {"__name__": "__main__"}
for language, line, code in blocks:
    code = "\\n" * line + code
    if language == "python":
        exec(compile(code, page, "exec"), names)
    elif subprocess.run(["bash", "-euo", "pipefail", "-c", code, page]).returncode:
        sys.exit(f"{page}:{line}: this block failed")
"""


def runnable_blocks(page):
    text = page.read_text(encoding="utf-8")
    if page.name == "gallery.md":  # It includes its longer scripts from their files.
        text = INCLUDE.sub(lambda match: f"```python\n{(ROOT / match[1]).read_text(encoding='utf-8')}", text)
    return [
        (match["language"], text.count("\n", 0, match.start("code")), textwrap.dedent(match["code"]))
        for match in FENCE.finditer(text)
        if match["language"] in ("python", "sh")
    ]


def run_page(page, folder):
    commands, empty = folder / "bin", folder / "empty"
    commands.mkdir()
    empty.mkdir()
    for name, arguments in {"python": "", "planecut": "-m planecut"}.items():
        (commands / name).write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {arguments} "$@"\n')
        (commands / name).chmod(0o755)
    settings = {
        "PATH": f"{commands}{os.pathsep}{os.environ['PATH']}",
        "MPLBACKEND": "Agg",
        "SDL_VIDEODRIVER": "dummy",
    }
    return subprocess.run(
        [sys.executable, "-c", RUNNER],
        input=json.dumps([str(page), runnable_blocks(page)]),
        cwd=empty,
        env=os.environ | settings,
        capture_output=True,
        text=True,
        timeout=300,
    )


@pytest.mark.parametrize("page", list(filter(runnable_blocks, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    result = run_page(page, tmp_path)
    assert result.returncode == 0, result.stderr


def released_pages():
    """Each page's examples as they were released."""
    text = (ROOT / "tests" / "released" / "manual.md").read_text(encoding="utf-8")
    return dict(re.findall(r"(?ms)^<!-- (\S+) -->\n(.*?)(?=^<!-- |\Z)", text))


@pytest.mark.parametrize("name", released_pages())
def test_released_examples_run(name, tmp_path):
    def programs(page):
        return [(language, code) for language, _, code in runnable_blocks(page)]

    page = tmp_path / "page.md"
    page.write_text(released_pages()[name], encoding="utf-8")
    if ROOT / name in PAGES and programs(page) == programs(ROOT / name):
        pytest.skip("today's page has the same examples")
    result = run_page(page, tmp_path)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_blocks_run_in_order_and_a_failure_names_its_line(tmp_path):
    blocks = [
        ("python", "word = 'kept'"),
        ("console", "exit 1"),
        ("sh", "python -c 'print(7)' > seven"),
        ("python", "print(word, open('seven').read())"),
        ("sh", "planecut no-such-command\ntrue"),
    ]
    page = tmp_path / "page.md"
    page.write_text("".join(f"```{language}\n{code}\n```\n" for language, code in blocks))
    result = run_page(page, tmp_path)
    assert result.stdout.strip() == "kept 7"
    assert result.returncode == 1
    assert "No such command" in result.stderr
    assert "page.md:13: this block failed" in result.stderr
