"""Entering the environments in Gymnasium's registry, without making `import arena` wait for Gymnasium.

`gymnasium.make("arena:Attacker-v0")` imports `arena` and expects that to register the name. If `arena` came first,
that import does nothing, so the names are entered when Gymnasium itself is imported.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType


def register_with_gymnasium() -> None:
    """Now if Gymnasium is loaded, and otherwise as soon as it is."""
    if "gymnasium" in sys.modules:
        _register(sys.modules["gymnasium"])
    else:
        sys.meta_path.insert(0, _AfterImport())


def _register(gymnasium: ModuleType) -> None:
    for side in ("Attacker", "Defender"):
        if f"{side}-v0" not in gymnasium.registry:
            entry = f"arena.envs.{side.lower()}:{side}"
            gymnasium.register(f"{side}-v0", f"{entry}Env", vector_entry_point=f"{entry}VectorEnv")


class _AfterImport:
    """Finds Gymnasium as the other finders do, and adds the registration to its loading."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        others = (finder for finder in sys.meta_path if not isinstance(finder, _AfterImport))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_register(module: ModuleType) -> None:
                load(module)
                if module.__name__ == name:  # one loader may serve many modules
                    _register(module)

            spec.loader.exec_module = load_and_register  # type: ignore[method-assign]
        return spec
