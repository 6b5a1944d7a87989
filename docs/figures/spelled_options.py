"""A Griffe extension for the reference: it reads a function's options as `takes_options` spells them out."""

import inspect
import re

import griffe


def apart(text):
    """An entry for each name in `a, b: text`, which would be shown as one required argument."""

    def entries(match):
        first, *others = match[1].split(", ")
        rows = [f"    {first}: (with {', '.join(others)}) {match[2]}"]
        return "\n".join(rows + [f"    {name}: see `{first}`." for name in others])

    return re.sub(r"(?m)^    (\w+(?:, \w+)+): (.*(?:\n {8}.*)*)", entries, text)


class SpelledOptions(griffe.Extension):
    def on_object(self, *, obj, **_):
        if obj.docstring:
            obj.docstring.value = apart(obj.docstring.value)

    def on_function(self, *, func, **_):
        if not any(str(decorator.value) == "takes_options" for decorator in func.decorators):
            return
        function = griffe.dynamic_import(func.path)
        parameters = inspect.signature(function).parameters

        def typed(match):
            hint = re.sub(r"\b(?:\w+\.)+", "", inspect.formatannotation(parameters[match[1]].annotation))
            return f"    {match[1]} ({hint if len(hint) < 120 else match[2] or 'see below'}):"

        own, _, options = function.__doc__.partition("Options:\n")
        options = re.sub(r"(?m)^    (\w+)(?: \((.*)\))?:$", typed, options)
        func.docstring = griffe.Docstring(
            f"{apart(own)}Keyword Args:\n{options}", parent=func, parser="google"
        )
        for parameter in func.parameters:
            if str(parameter.annotation).startswith("Annotated["):
                parameter.annotation = parameter.annotation.slice.elements[0]
