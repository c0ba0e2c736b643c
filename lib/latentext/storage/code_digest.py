"""A digest of what some code computes: of the definitions that it can reach in the package.

Reach is followed from name to name, through imports and within modules. A class counts whole, except that a
method of a settings class counts only where reached code mentions it. These never count: comments,
docstrings, layout, what is raised, printed or warned, where a definition lies, and the names of definitions,
private methods and local variables.
"""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from latentext.runtime.installation import PACKAGE

PLUMBING = ("errors.py", "runtime/", "storage/", "training/checkpoints.py")
"""Paths in the package whose code moves bytes and reports progress, and so cannot change a result."""
_MESSAGES = ("print", "warnings.warn", "warnings.warn_explicit")
_EVERYTHING, _LOOSE_STATEMENTS = "*", ""


class _Place(NamedTuple):
    file: Path
    name: str


class _Definition(NamedTuple):
    tokens: list[str | _Place]
    attributes: set[str]


class _Module(NamedTuple):
    statements: dict[str, list[ast.stmt]]
    """By the name that they define. A settings class's methods are under CLASS.METHOD."""
    methods: dict[str, list[str]]
    """Of each settings class."""
    imports: dict[str, _Place | str]
    """Our own names by their place, and other libraries' by their origin."""


def reached_digest(roots: Iterable[Path], leave_out: Iterable[str] = (), package: Path = PACKAGE) -> str:
    """Of these files and what they reach in the package, less the paths there that start with `leave_out`."""
    skipped = tuple(f"{package}/{start}" for start in (*PLUMBING, *leave_out))
    order: list[_Place] = []
    numbers: dict[_Place, int] = {}
    attributes, text = set[str](), list[str]()

    def number(place: _Place) -> str:
        if place not in numbers and str(place.file).startswith(skipped):
            return "#"
        if isinstance(origin := _module(place.file, package).imports.get(place.name), _Place):
            return number(origin)
        if place not in numbers:
            numbers[place] = len(order)
            order.append(place)
            if _LOOSE_STATEMENTS in _module(place.file, package).statements:
                number(_Place(place.file, _LOOSE_STATEMENTS))
        return f"#{numbers[place]}"

    for root in roots:
        number(_Place(root, _EVERYTHING))
    done = 0
    while done < len(order):
        tokens, mentioned = _definition(order[done], package)
        text += [token if isinstance(token, str) else number(token) for token in tokens]
        attributes |= mentioned
        done += 1
        if done == len(order):
            for file, name in list(order):
                for method in _module(file, package).methods.get(name, []):
                    if method in attributes:
                        number(_Place(file, f"{name}.{method}"))
    # A module's data lies beside it under the same name.
    beside = (file.with_suffix(".yaml") for file in dict.fromkeys(place.file for place in order))
    text += [
        file.read_text(encoding="utf-8") for file in beside if file.is_relative_to(package) and file.exists()
    ]
    return hashlib.sha256("\0".join(text).encode()).hexdigest()[:16]


def forget_code() -> None:
    """Files are read once in a process; this has them read again."""
    _module.cache_clear()
    _definition.cache_clear()


@cache
def _module(file: Path, package: Path) -> _Module:
    tree, module = ast.parse(file.read_bytes()), _Module({}, {}, {})
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            module.imports.update({each.asname: each.name for each in node.names if each.asname})
        elif isinstance(node, ast.ImportFrom):
            for each in node.names:
                module.imports[each.asname or each.name] = _origin(node.module or "", each.name, package)
    for statement in tree.body:
        for name, node in _defined(statement, file.name.endswith("settings.py")):
            module.statements.setdefault(name, []).append(node)
            if "." in name:
                module.methods.setdefault(name.partition(".")[0], []).append(name.partition(".")[2])
    return module


def _origin(module: str, name: str, package: Path) -> _Place | str:
    top, *parts = module.split(".")
    if top != package.name:
        return f"{module}.{name}"
    source = package.joinpath(*parts)
    if (inner := source / f"{name}.py").exists():
        return _Place(inner, _EVERYTHING)
    return _Place(source / "__init__.py" if source.is_dir() else source.with_suffix(".py"), name)


def _defined(statement: ast.stmt, is_settings: bool) -> Iterator[tuple[str, ast.stmt]]:
    if isinstance(statement, ast.ClassDef) and is_settings:
        # A validator has done its work before the settings reach a job.
        for method in [each for each in statement.body if isinstance(each, ast.FunctionDef)]:
            statement.body.remove(method)
            yield f"{statement.name}.{method.name}", method
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name, statement
    elif isinstance(statement, ast.Assign | ast.AnnAssign):
        for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
            yield from ((each.id, statement) for each in ast.walk(target) if isinstance(each, ast.Name))
    elif not _is_ignored(statement) and not _only_imports(statement):
        yield _LOOSE_STATEMENTS, statement


def _only_imports(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and all(map(_is_ignored, statement.body + statement.orelse))


def _is_ignored(node: object) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or isinstance(node, ast.Import | ast.ImportFrom)


def _counted(nodes: list[object], module: _Module) -> Iterator[object]:
    """Of a message, only its calls of our own functions count, since they may do the work it reports."""
    for node in nodes:
        call = node.value if isinstance(node, ast.Expr) else None
        if isinstance(call, ast.Call) and ast.unparse(call.func) in _MESSAGES:
            for inner in ast.walk(call):
                name = ast.unparse(inner.func).partition(".")[0] if isinstance(inner, ast.Call) else None
                if name and (name in module.statements or isinstance(module.imports.get(name), _Place)):
                    yield inner
        elif not _is_ignored(node):
            yield node


@cache
def _definition(place: _Place, package: Path) -> _Definition:
    module, found = _module(place.file, package), _Definition([], set())
    if place.name == _EVERYTHING:
        found.tokens.extend(_Place(place.file, name) for name in module.statements)
    for statement in module.statements.get(place.name, []):
        renamed = _private_names(statement)
        found.tokens.extend(_tokens(statement, place, module, renamed, found.attributes))
    return found


def _private_names(statement: ast.stmt) -> dict[str, str]:
    """A number for each local variable and private method. Callers can name arguments, so those stay."""
    functions = [node for node in ast.walk(statement) if isinstance(node, ast.FunctionDef)]
    inside = [node for function in functions for node in ast.walk(function)]
    names = [node.id for node in inside if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    names += [each.name for each in functions if each.name.startswith("_") and not each.name.endswith("__")]
    arguments = {node.arg for node in inside if isinstance(node, ast.arg)}
    return {name: f"${index}" for index, name in enumerate(dict.fromkeys(names)) if name not in arguments}


def _tokens(
    node: object, place: _Place, module: _Module, renamed: dict[str, str], attributes: set[str]
) -> Iterator[str | _Place]:
    """Empty fields are left out, because later Pythons add some."""

    def inner(value: object) -> Iterator[str | _Place]:
        return _tokens(value, place, module, renamed, attributes)

    if isinstance(node, list):
        yield from (token for each in _counted(node, module) for token in (*inner(each), ","))
    elif not isinstance(node, ast.AST):
        yield repr(node)
    elif isinstance(node, ast.Raise):
        yield "raise"
    elif isinstance(node, ast.JoinedStr):
        yield "f"
        yield from inner([each for each in node.values if not isinstance(each, ast.Constant) or each.value])
    elif isinstance(node, ast.Name):
        defined = _Place(place.file, node.id) if node.id in module.statements else None
        yield defined or module.imports.get(node.id) or renamed.get(node.id, node.id)
    elif isinstance(node, ast.Attribute):
        attributes.add(node.attr)
        owner = module.imports.get(node.value.id) if isinstance(node.value, ast.Name) else None
        if isinstance(owner, _Place) and owner.name == _EVERYTHING:
            yield _Place(owner.file, node.attr)
        else:
            yield from inner(node.value)
            yield f".{renamed.get(node.attr, node.attr) if node.attr.startswith('_') else node.attr}"
    else:
        yield f"{type(node).__name__}("
        for field, value in ast.iter_fields(node):
            if field == "name" and isinstance(node, ast.FunctionDef | ast.ClassDef):
                yield "" if value == place.name else renamed.get(value, value)
            elif value is not None and value != []:
                yield field
                yield from inner(value)
        yield ")"
