"""A Griffe extension for the reference: it reads a function's options as `takes_options` spells them out."""

import inspect
import re

import griffe


class SpelledOptions(griffe.Extension):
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
        func.docstring = griffe.Docstring(f"{own}Keyword Args:\n{options}", parent=func, parser="google")
        for parameter in func.parameters:
            if str(parameter.annotation).startswith("Annotated["):
                parameter.annotation = parameter.annotation.slice.elements[0]
