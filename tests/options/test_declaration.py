"""The typed front: what editors, type checkers, `help` and errors say of options."""

import inspect
import pydoc
import re
import typing
from pathlib import Path

import pytest

import planecut as pc
from planecut.cli.render import command
from planecut.options.settings import Settings

BOX = pc.shapes.box()
CALLS = [
    (pc.render, BOX),
    (pc.visible, BOX),
    (pc.edges, BOX),
    (pc.plot, BOX),
    (pc.sheet, BOX),
    (pc.compare, BOX),
    (pc.view, BOX),
    (pc.Rasterizer, BOX),
    (pc.batch, [], "pictures"),
    (pc.turntable, BOX, "turn.gif"),
]


def is_ours(item):
    return (getattr(item, "__module__", None) or "").startswith("planecut")


def public_functions():
    """With the constructors, and every method whether the reference lists it or not."""
    modules = pc, pc.shapes, pc.exact_shapes, pc.motion
    items = [getattr(module, name) for module in modules for name in dir(module) if name[0] != "_"]
    items += [pc.BSPForestClassifier, pc.BSPForestRegressor]
    for item in filter(is_ours, items):
        members = inspect.getmembers(item) if inspect.isclass(item) else [("", item)]
        for name, member in members:
            is_public = name == "__init__" or not name.startswith("_")
            if is_public and (inspect.isfunction(member) or inspect.ismethod(member)) and is_ours(member):
                yield inspect.unwrap(member)


def is_typed(annotation):
    return typing.get_origin(annotation) is typing.Unpack or str(annotation).startswith("Unpack[")


def test_no_public_function_takes_untyped_keywords():
    functions = set(public_functions())
    assert len(functions) > 200
    untyped = [
        function.__qualname__
        for function in functions
        for parameter in inspect.signature(function).parameters.values()
        if parameter.kind is parameter.VAR_KEYWORD and not is_typed(parameter.annotation)
    ]
    assert untyped == []


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call[0].__name__)
def test_help_and_errors_list_the_functions_own_options(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function, *arguments = call
    parameters = inspect.signature(function).parameters.values()
    assert all(item.kind is not item.VAR_KEYWORD for item in parameters)
    optional = [item.name for item in parameters if item.default is not item.empty]
    with pytest.raises(pc.InputError, match="unknown option 'colour'") as caught:
        function(*arguments, colour="red")
    assert str(caught.value).partition("choose from ")[2].split(", ") == optional
    text = pydoc.plain(pydoc.render_doc(function))
    for name in optional:
        assert re.search(rf"^[ |]+(\w+, )*{name}(, \w+)*( \(.*\))?:\s+\S", text, re.MULTILINE), name
    assert not list(tmp_path.iterdir())


def test_a_function_refuses_the_options_of_another():
    with pytest.raises(pc.InputError, match="unknown option 'pens'"):
        pc.visible(BOX, pens={})


def test_the_command_has_every_option_of_a_picture():
    assert set(typing.get_type_hints(Settings)) <= {parameter.name for parameter in command.params}


def test_mypy_rejects_misspelt_options_and_wrong_choices(tmp_path, request):
    api = pytest.importorskip("mypy.api")
    right = [
        'pc.render(box, view="front", size=(8, 6), ortho=True, style="lines", pens={"crease": "red"})',
        'pc.render(box, "door", "shaded", "ray", tone_map="aces", background=(1, 0, 0))',
        'pc.edges(box, view=(1, 2, 3), section="x")',
        'pc.batch(["a.obj"], "out", ["top"], style="unlit")',
    ]
    wrong = [
        'pc.render(box, backgrund="white")',
        'pc.render(box, style="line")',
        'pc.render(box, view="frnt")',
        'pc.render(box, samples="4")',
        'pc.visible(box, section="x")',
        'pc.plot(box, style="shaded")',
        'pc.sheet(box, layers="parts")',
        "pc.Rasterizer(box, bounces=2)",
        'pc.turntable(box, "a.gif", method="rays")',
    ]
    lines = ["import planecut as pc", "box = pc.shapes.box()", *right, *wrong]
    (tmp_path / "user.py").write_text("\n".join(lines))
    source = Path(pc.__file__).parents[1]
    (tmp_path / "mypy.ini").write_text(
        f"[mypy]\nfollow_imports = silent\ncache_dir = {request.config.cache.mkdir('mypy')}\n"
        + (f"mypy_path = {source}\n" if source.name == "src" else "")
    )
    report = api.run(["--config-file", str(tmp_path / "mypy.ini"), str(tmp_path / "user.py")])[0]
    assert {lines[int(n) - 1] for n in re.findall(r"user\.py:(\d+): error", report)} == set(wrong), report
