"""Finds the user's own functions, which the policy and the command line name."""

import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from goldgate.errors import UsageError


def load_function(name: str, folder: Path) -> Callable[..., Any]:
    """Imports `module:function`, from the folder of the policy or from an installed package."""
    if ":" not in name:
        raise UsageError(f"{name!r} does not name a function. Write it as module:function.")
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        function: Callable[..., Any] = pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:  # A script's exit code must not become the gate's.
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise UsageError(f"Cannot load {name}: {cause}") from error
    if not callable(function):
        raise UsageError(f"{name} is not a function.")
    return function
