"""What makes a job run again, besides its inputs and settings: the code that its script can reach.

Reach is followed from name to name, through imports and within modules. A class counts whole, except
that a method of a settings class counts only where reached code mentions it. Comments, docstrings and
layout never count.
"""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).parents[1]
_WHOLE = "*"
PLUMBING = (
    "backbones.py",
    "checkpoints.py",
    "errors.py",
    "files.py",
    "progress.py",
    "provenance.py",
    "settings.py",
)
"""They decide no result."""


class _Piece(NamedTuple):
    text: str
    names: frozenset[str]
    attributes: frozenset[str]


class _Module(NamedTuple):
    pieces: dict[str, list[_Piece]]
    """By the name that they define. Other statements are under "", settings' methods under CLASS.METHOD."""
    imports: dict[str, tuple[Path, str]]


def reached_digest(roots: Iterable[Path], leave_out: Iterable[str] = ()) -> str:
    """Of these files and what they reach in the package, less the paths there that start with `leave_out`."""
    skipped = tuple(str(PACKAGE / start) for start in (*PLUMBING, *leave_out))
    waiting, seen, texts, attributes = [(root, _WHOLE) for root in roots], set(), set(), set[str]()
    methods: set[tuple[Path, str]] = set()
    while waiting:
        path, name = place = waiting.pop()
        if place not in seen and not str(path).startswith(skipped):
            seen.add(place)
            module = _parse(path)
            waiting += [(path, each) for each in (module.pieces if name == _WHOLE else [""])]
            waiting += [module.imports[name]] if name in module.imports else []
            methods |= {(path, key) for key in module.pieces if key.startswith(f"{name}.")}
            for piece in module.pieces.get(name, []):
                texts.add(piece.text)
                attributes |= piece.attributes
                waiting += [
                    (path, each) for each in piece.names if each in module.pieces or each in module.imports
                ]
        if not waiting:
            waiting = [each for each in methods - seen if each[1].partition(".")[2] in attributes]
    # A module's data lies beside it under the same name.
    beside = (path.with_suffix(".yaml") for path in {path for path, _ in seen})
    texts |= {path.read_text(encoding="utf-8") for path in beside if path.exists()}
    return hashlib.sha256("\0".join(sorted(texts)).encode()).hexdigest()[:16]


@cache
def _parse(path: Path) -> _Module:
    tree, module = ast.parse(path.read_bytes()), _Module({}, {})
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [each for each in node.body if not _is_docstring(each)]
        elif isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == PACKAGE.name:
            source = PACKAGE.joinpath(*(node.module or "").split(".")[1:])
            for alias in node.names:
                is_module = (inner := source / f"{alias.name}.py").exists()
                file = source / "__init__.py" if source.is_dir() else source.with_suffix(".py")
                module.imports[alias.asname or alias.name] = (
                    (inner, _WHOLE) if is_module else (file, alias.name)
                )
    for statement in tree.body:
        for name, node in _definitions(statement, path.name.endswith("settings.py")):
            parts = list(ast.walk(node))
            names = frozenset(each.id for each in parts if isinstance(each, ast.Name))
            attributes = frozenset(each.attr for each in parts if isinstance(each, ast.Attribute))
            module.pieces.setdefault(name, []).append(
                _Piece(f"{path.name} {name} {ast.unparse(node)}", names, attributes)
            )
    return module


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _definitions(statement: ast.stmt, is_settings: bool) -> Iterator[tuple[str, ast.stmt]]:
    if isinstance(statement, ast.ClassDef) and is_settings:
        # A validator has done its work before the settings reach a job.
        for method in [each for each in statement.body if isinstance(each, ast.FunctionDef)]:
            statement.body.remove(method)
            yield f"{statement.name}.{method.name}", method
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name, statement
    elif isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        yield from (
            (each.id, statement)
            for target in targets
            for each in ast.walk(target)
            if isinstance(each, ast.Name)
        )
    elif not isinstance(statement, ast.Import | ast.ImportFrom):
        yield "", statement
