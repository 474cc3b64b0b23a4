"""Finds and reads `goldgate.yaml`, and turns what is wrong with it into one line."""

import os
import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from goldgate.errors import UsageError, suggest
from goldgate.policy.model import Policy

# deltalake and Dagster's SQLite storage both make URLs of paths, and leave these unescaped.
_BREAKS_A_URL = re.compile(r"[\[\]|?]|%[0-9A-Fa-f]{2}")

_EXPECTED = {
    "tuple_type": "must be a list, such as [a, b]",
    "list_type": "must be a list, such as [a, b]",
    "dict_type": "must be a mapping, such as {name: value}",
    "model_type": "must be a mapping, such as {name: value}",
    "missing": "is missing; add it",
}


class _JoiningSurrogates(SafeConstructor):
    """JSON escapes an emoji as two halves, which a YAML parser leaves apart."""

    def construct_scalar(self, node: Any) -> str:
        text: str = super().construct_scalar(node)
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def policy_path() -> Path:
    return Path(os.environ.get("GOLDGATE_POLICY") or "goldgate.yaml").expanduser().absolute()


def load_policy(path: Path | None = None) -> Policy:
    """The policy, with `data_dir` made absolute."""
    path = path or policy_path()
    try:
        policy = Policy.model_validate(_parse(path) or {})
    except ValidationError as error:
        raise UsageError(f"{path.name}: {_explain(error.errors()[0])}") from None
    policy = policy.located_in(path.parent.absolute())
    if found := _BREAKS_A_URL.search(str(folder := policy.data_dir.resolve())):
        raise UsageError(
            f"{path.name}: data_dir: Delta Lake and Dagster cannot work under {folder}, as the "
            f"path holds {found[0]!r}. Rename that folder, or set data_dir to another."
        )
    return policy


def _parse(path: Path) -> object:
    # YAML 1.2, so that labels such as `yes` and `no` stay text, and a repeated key is refused.
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _JoiningSurrogates
    try:
        return yaml.load(path.read_bytes())
    except OSError as error:
        raise UsageError(
            f"Cannot read the policy {path}: {error.strerror}. "
            "Run `goldgate init`, or set GOLDGATE_POLICY to the file."
        ) from None
    except MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = " ".join(str(error.problem).split())
        fix = "Indent with spaces." if r"'\t'" in problem else "Check the YAML there."
        if isinstance(error, DuplicateKeyError):  # The values that it quotes are not built yet.
            problem, fix = problem.partition(" with value ")[0], "Merge the two into one."
        raise UsageError(f"{path.name}{line}: {problem}. {fix}") from None
    except YAMLError:
        raise UsageError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except ValueError as error:
        raise UsageError(f"{path.name}: impossible date ({error}). Write YYYY-MM-DD.") from None


def _explain(error: ErrorDetails) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in error["loc"])
    field = "".join(steps).lstrip(".")
    kind, given = error["type"], error["input"]
    if kind in _EXPECTED:
        return f"{field or 'the policy'} {_EXPECTED[kind]}."
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", error["ctx"]["expected"])
        problem = f"{given!r} is not a choice. {suggest(str(given), choices)}"
    elif kind == "value_error":
        problem = str(error["ctx"]["error"])
    elif kind.startswith("date_"):
        problem = f"{given!r} is not a date. Write YYYY-MM-DD."
    else:
        problem = f"{error['msg'].removeprefix('Input ')}, not {given!r}."
    return f"{field}: {problem}" if field else problem
