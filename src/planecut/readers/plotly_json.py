"""A Plotly figure as `write_json` saves it. It is a whole page, so `render` takes it and `load` does not."""

import json
from pathlib import Path
from typing import Any

from planecut.base.files import read_bytes
from planecut.errors import ReadError


def read_figure(path: Path) -> dict[str, Any]:
    try:
        figure = json.loads(read_bytes(path))
    except ReadError:
        raise
    except (ValueError, RecursionError) as error:
        raise ReadError(f"not valid JSON: {error}") from None
    if isinstance(figure, dict) and isinstance(figure.get("data"), list):
        return figure
    keys = figure.keys() if isinstance(figure, dict) else set()
    hint = "; for glTF, name the file .gltf" if "asset" in keys else ""
    hint = "; scene files are TOML" if keys & {"objects", "version"} else hint
    raise ReadError(f'not a Plotly figure, which is an object with a list "data" of traces{hint}')
