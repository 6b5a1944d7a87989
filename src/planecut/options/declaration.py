"""How an option is declared, once, as a key of a TypedDict:

    exposure: Annotated[float | None, Option("Multiplies the light.", as_positive)]

Editors and type checkers read the type. The checks, `help()` and the command line follow from the rest.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import cache, wraps
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, ParamSpec, TypeVar, Union, get_args, get_origin

from planecut.base.arguments import as_flag
from planecut.errors import check_choice

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Option(NamedTuple):
    """All but the name and the type.

    Attributes:
        check: from a value and the name, the value in its usual form. Flags and choices need none.
        default: None leaves it to the style or the method, as `text` then says.
        methods: those that honour it, if not all do.
        metavar: what stands for the value in a command's help.
        hint: the type, which `option_of` fills in.
    """

    text: str
    check: Callable[[Any, str], Any] | None = None
    default: Any = None
    methods: tuple[str, ...] = ()
    metavar: str | None = None
    hint: Any = None

    @property
    def types(self) -> tuple[Any, ...]:
        return get_args(self.hint) if get_origin(self.hint) in (Union, UnionType) else (self.hint,)

    @property
    def choices(self) -> tuple[str, ...]:
        return next((get_args(kind) for kind in self.types if get_origin(kind) is Literal), ())

    def checked(self, value: Any, name: str) -> Any:
        if value is None:
            return self.default
        if self.check:
            return self.check(value, name)
        if self.choices:
            check_choice(name, value, self.choices)
            return value
        return as_flag(value, name)


def option_of(annotation: Any) -> Option:
    hint, option = get_args(annotation)
    return Option(*option)._replace(hint=hint)


@cache
def declared(group: type) -> dict[str, Option]:
    """The options of a TypedDict, by name."""
    return {name: option_of(annotation) for name, annotation in group.__annotations__.items()}


def checked(group: type, values: Mapping[str, Any]) -> Any:
    """Every option of the group: its checked value, or else its default. Other values are left out."""
    return {name: option.checked(values.get(name), name) for name, option in declared(group).items()}


def given(group: type, values: Mapping[str, Any]) -> dict[str, Option]:
    """The options of the group whose checked values are not the default."""
    return {name: option for name, option in declared(group).items() if values[name] is not option.default}


def takes_options(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Spells out `**options: Unpack[Group]` in the signature and the docstring, and refuses other names."""
    signature = inspect.signature(function)
    *own, rest = signature.parameters.values()
    options = {
        item.name: option_of(item.annotation) for item in own if get_origin(item.annotation) is Annotated
    }
    own = [item.replace(annotation=options[item.name].hint) if item.name in options else item for item in own]
    for name, option in declared(*get_args(rest.annotation)).items():
        options[name] = option
        own.append(inspect.Parameter(name, rest.KEYWORD_ONLY, default=option.default, annotation=option.hint))
    required = {item.name for item in own if item.default is item.empty}
    optional = tuple(item.name for item in own if item.name not in required)

    @wraps(function)
    def strict(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        for name in keywords:
            if name not in required:
                check_choice("option", name, optional)
        return function(*arguments, **keywords)

    vars(strict)["__signature__"] = signature.replace(parameters=own)
    entries = "\n".join(_entry(name, option) for name, option in options.items())
    strict.__doc__ = f"{inspect.cleandoc(function.__doc__ or '')}\n\nOptions:\n{entries}".lstrip()
    return strict


def _entry(name: str, option: Option) -> str:
    choices = f" ({', '.join(option.choices)})" if option.choices else ""
    return f"    {name}{choices}:\n        {option.text}"
