"""What an entry's results depend on, so that an edit is never mistaken for the same entry."""

import re
import sys
import types
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from arena import sources
from arena.entry import Entry, is_built_in, label, parameters, parts, resolved
from arena.errors import ArenaError
from arena.failures import describe

_ENGINE = "arena.episodes"


def user_sources(entry: Entry) -> sources.Sources:
    """The users' own files behind an entry, its nested entries and its arguments."""
    found = sources.Sources()
    for module in {module for part in parts(entry) for module in _modules_of(part)}:
        top, file = module.partition(".")[0], getattr(sys.modules.get(module), "__file__", None)
        if top == "arena" or top in sys.stdlib_module_names:
            continue
        if file and Path(file).is_file():
            followed = sources.follow(module, Path(file))
            found.files |= followed.files
            found.packages |= followed.packages
    return found


def ingredients(entry: Entry) -> dict[str, str]:
    """A digest or a version for each file, module and package that the entry's results depend on."""
    own = {module for part in parts(entry) for module in _modules_of(part) if module.startswith("arena.")}
    found = sources.Sources() if is_built_in(entry) else user_sources(entry)
    files = [*found.files.values(), *(file for part in parts(entry) for file in getattr(part, "data_files", ()))]
    names = [
        *(f"module {module}" for module in sorted({_ENGINE, *own})),
        *(f"file {Path(file).resolve()}" for file in files),
        *(f"package {package}" for package in sorted({"numpy", *found.packages})),
    ]
    return {name: current(name) for name in names}


def current(ingredient: str) -> str:
    """The present digest or version of one of `ingredients`; empty if it is gone."""
    kind, _, name = ingredient.partition(" ")
    if kind == "file":
        return sources.files_digest([Path(name)]) if Path(name).is_file() else ""
    return sources.own_digest(name) if kind == "module" else _version(name)


def entry_key(entry: Entry, made_of: dict[str, str]) -> str:
    """Changes whenever the entry's results might. `made_of` is its `ingredients`."""
    contents = [getattr(part, "content", "") for part in parts(entry)]
    return sources.digest(resolved(entry), *sorted(made_of.values()), *contents, _state(entry))


def _state(entry: Entry) -> bytes:
    """What files cannot show: a user's attributes, and the code of a class from a script or a notebook."""
    if is_built_in(entry):
        return b""
    try:
        pickled = cloudpickle.dumps(entry)
    except Exception as error:
        raise ArenaError(
            f"{label(entry)} cannot be pickled for the workers ({describe(error)}). Build such state in `reset`."
        ) from None
    # cloudpickle tags each class that it writes out with a random id, and a file's module is named by its path.
    return re.sub(rb"[0-9a-f]{32}|arena_file_[0-9a-f]{12}", b"", pickled)


def _modules_of(entry: Entry) -> Iterator[str]:
    yield from (cls.__module__ for cls in type(entry).__mro__)
    values: list[Any] = [] if is_built_in(entry) else [*parameters(entry).values(), *vars(entry).values()]
    values += getattr(entry, "foreign_objects", ())
    if type(entry).__module__ == "__main__":  # a notebook has no file whose imports could be read
        values += vars(sys.modules["__main__"]).values()
    for value in values:
        module = value.__name__ if isinstance(value, types.ModuleType) else getattr(value, "__module__", None)
        file = getattr(sys.modules.get(module), "__file__", None) if isinstance(module, str) else None
        if module and file and not sources.is_installed(Path(file)):
            yield module


@cache
def _version(package: str) -> str:
    if package == "numpy":
        return np.__version__
    from importlib.metadata import version

    return " ".join(map(version, _distributions().get(package, ())))


@cache
def _distributions() -> Any:
    from importlib.metadata import packages_distributions

    return packages_distributions()
