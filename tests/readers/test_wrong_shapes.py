"""A document with any one value changed loads, or is refused by a check: never by one of Python's errors."""

import copy
import io
import json
import re
import zipfile
from xml.parsers.expat import ExpatError

import pytest
from readers import samples
from readers.test_3mf_slicers_layers import layered
from readers.test_exporters import effect_dae, skinned_dae
from readers.test_gltf_extensions import GLOWING

import planecut as pc


def check(read, name, content):
    try:
        read(name, content)
    except (pc.ReadError, pc.LimitError) as error:
        cause, message = root_of(error), str(error)
    else:
        return
    assert isinstance(cause, pc.Error | ExpatError | LookupError | ValueError)
    assert not isinstance(cause, KeyError | IndexError)
    assert "is malformed" not in message


def root_of(error):
    return root_of(error.__context__) if error.__context__ else error


def paths_in(value, path=()):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield *path, key
        if isinstance(item, dict | list):
            yield from paths_in(item, (*path, key))


def changed(text):
    """With each attribute, and each element's text, missing or wrong."""
    for match in re.finditer(r' [\w:]+="[^"]*"|(?<=>)[^<>]*\d[^<>]*(?=<)', text):
        key = match[0].partition("=")[0]
        wrong = ["", f'{key}="x"', f'{key}="7"'] if "=" in match[0] else ["", "x", "1 2"]
        yield from (text[: match.start()] + new + text[match.end() :] for new in wrong)


@pytest.mark.parametrize("wrong", [None, "x", 2, []])
def test_gltf(read, wrong):
    whole = json.loads(GLOWING.text())
    for *parents, last in paths_in(whole):
        holder = document = copy.deepcopy(whole)
        for key in parents:
            holder = holder[key]
        holder[last] = wrong
        check(read, "a.gltf", json.dumps(document))


def test_3mf(read):
    source = zipfile.ZipFile(io.BytesIO(layered("2 3 4")))
    for model in changed(source.read("3D/3dmodel.model").decode()):
        check(read, "a.3mf", samples.archive(model, {"3D/t.png": source.read("3D/t.png")}))


def test_collada(read):
    text = effect_dae("<phong><diffuse><color>1 0 0 1</color></diffuse></phong>")
    for model in (*changed(text), *changed(skinned_dae())):
        check(read, "a.dae", model)
