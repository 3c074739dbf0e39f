"""What a program can rely on in a Python name: its arguments, its methods and its fields."""

import inspect

from pydantic import BaseModel


def describe(thing):
    """Arguments by callable: "" for the thing itself, and then each public method."""
    if inspect.isfunction(thing):
        return {"": arguments(thing)}
    if not inspect.isclass(thing):
        return {}
    if issubclass(thing, BaseModel):
        fields = thing.model_fields.items()
        return {"": " ".join(f"*{name}{'' if field.is_required() else '='}" for name, field in fields)}
    methods = inspect.getmembers(thing, inspect.isfunction)
    return {
        name.replace("__init__", ""): arguments(method)
        for name, method in methods
        if name == "__init__" or not name.startswith("_")
    }


def arguments(function):
    """Such as "request run *kinds=", where * marks a keyword and = a default."""
    return " ".join(
        f"{'*' * (each.kind == each.KEYWORD_ONLY)}{name}{'=' * (each.default is not each.empty)}"
        for name, each in inspect.signature(function).parameters.items()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    )


def accepts(today, released):
    """Whether every call that fitted the released arguments fits today's."""
    now, then = ({each.strip("*="): each for each in listed.split()} for listed in (today, released))
    by_place = [name for name, each in then.items() if not each.startswith("*")]
    return (
        [name for name, each in now.items() if not each.startswith("*")][: len(by_place)] == by_place
        and then.keys() <= now.keys()
        and all(each.endswith("=") or not then.get(name, "=").endswith("=") for name, each in now.items())
    )
