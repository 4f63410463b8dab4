"""Loading users' classes from `file.py:Class` and `package.module:Class`."""

import contextlib
import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from arena import sources
from arena.errors import ArenaError, require, unknown
from arena.failures import describe

_digests: dict[str, str] = {}


def load(target: str) -> Any:
    """The object that `target` names."""
    place, _, name = target.rpartition(":")
    # Bytecode is trusted by size and by the second, so it can outlive a quick edit.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with contextlib.redirect_stdout(sys.stderr):
            module = _from_file(Path(place)) if place.endswith(".py") else _from_module(place)
    except ArenaError:
        raise
    except (Exception, SystemExit) as error:
        raise ArenaError(f"Cannot import {place}: {describe(error)}") from None
    finally:
        sys.dont_write_bytecode = before
    if not hasattr(module, name):
        raise unknown(f"name in {place}", name, (key for key in vars(module) if not key.startswith("_")))
    return getattr(module, name)


def _run_file(name: str, path: Path) -> None:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)


def _search(folder: Path) -> None:
    # Last, so that a user's random.py or numbers.py cannot stand in for a library.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()


def _from_module(name: str) -> ModuleType:
    _search(Path.cwd())
    return importlib.import_module(name)


def _from_file(path: Path) -> ModuleType:
    require(path.expanduser().is_file(), f"There is no file {path}. Check the path from {Path.cwd()}.")
    path = path.expanduser().resolve()
    name = f"arena_file_{sources.digest(path)[:12]}"
    _search(path.parent)
    files = sources.follow(name, path).files
    for helper, found in files.items():
        sibling = path.with_name(f"{helper}.py")
        require(
            not sibling.is_file() or sibling.read_bytes() == found.read_bytes(),
            f"{path.name} imports {helper}, but that name already means {found}. Rename {sibling}.",
        )
    current = sources.files_digest(files.values())
    if _digests.get(name) != current:
        for edited in files if name in _digests else ():
            sys.modules.pop(edited, None)
        _run_file(name, path)
        _digests[name] = current
    return sys.modules[name]
