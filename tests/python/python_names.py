"""Prints the public names and parameters of the Python package, one fact to a line."""
import ast
import enum
import importlib
import inspect
import pkgutil
import re
import sys

import vtkpress

# The methods with underscores that users call through Python's syntax, or NumPy does.
PROTOCOLS = "enter exit len iter next getitem setitem delitem contains array call".split()
# Users get these from the package, or through the classes that derive from them.
NOT_MADE = ["ArrayReport", "PlannedFile", "StreamFacts", "Dataset", "Mesh"]


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("vtkpress")


def parameter_lines(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(parameters):
        if parameter.name.startswith("_"):
            continue
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        yield f"{name} takes " + {
            parameter.POSITIONAL_ONLY: f"an argument{default} at {place}",
            parameter.POSITIONAL_OR_KEYWORD: f"{parameter.name}{default} at {place}",
            parameter.VAR_POSITIONAL: f"more arguments from {place} on",
            parameter.KEYWORD_ONLY: f"{parameter.name}{default} by keyword",
            parameter.VAR_KEYWORD: "more keywords",
        }[parameter.kind]
    # A new parameter without a default would break every call.
    fixed = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    yield f"{name} needs {sum(p.default is p.empty for p in fixed)} arguments"


def is_made_by_users(cls, exported):
    """A constructor that takes an object of a private class is private too."""
    if cls.__name__ in NOT_MADE:
        return False
    scope = vars(sys.modules[cls.__init__.__module__])
    words = re.findall(r"\w+", str(getattr(cls.__init__, "__annotations__", {})))
    classes = [scope[word] for word in words if inspect.isclass(scope.get(word))]
    private = [c for c in classes if is_ours(c) and c not in exported]
    return not any(not getattr(c, "_is_protocol", False) for c in private)


def class_lines(name, cls, exported):
    for base in {base for own in filter(is_ours, cls.__mro__) for base in own.__bases__}:
        if base in exported or not (is_ours(base) or base.__name__ in ["object", "Generic", "ABC"]):
            yield f"{name} derives from {base.__name__}"
    if issubclass(cls, enum.Enum):
        yield from (f"{name}.{member.name} = {member.value}" for member in cls)
        return
    if is_ours(cls.__init__) and is_made_by_users(cls, exported):
        yield from parameter_lines(name, cls.__init__)
    for base in filter(is_ours, cls.__mro__):
        nodes = ast.walk(ast.parse(inspect.getsource(base)))
        stored = (n for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store))
        attributes = [node.attr for node in stored if ast.unparse(node.value) == "self"]
        for member in [*vars(base), *vars(base).get("__annotations__", {}), *attributes]:
            if not member.startswith("_") or member in [f"__{word}__" for word in PROTOCOLS]:
                yield f"{name}.{member}"
            if not member.startswith("_") and is_ours(getattr(cls, member, None)):
                if inspect.isroutine(getattr(cls, member)):
                    yield from parameter_lines(f"{name}.{member}", getattr(cls, member))


def lines():
    names = [m.name for m in pkgutil.iter_modules(vtkpress.__path__) if not m.name.startswith("_")]
    modules = [vtkpress, *(importlib.import_module(f"vtkpress.{name}") for name in names)]
    public = {f"{m.__name__}.{name}": getattr(m, name) for m in modules for name in m.__all__}
    exported = list(filter(inspect.isclass, public.values()))
    for name, thing in public.items():
        yield name
        if inspect.isclass(thing):
            yield from class_lines(name, thing, exported)
        elif inspect.isfunction(thing):
            yield from parameter_lines(name, thing)


if __name__ == "__main__":
    print("\n".join(sorted(set(lines()))))
