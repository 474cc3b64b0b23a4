"""What every part of the policy has in common."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from goldgate.errors import suggest


class Section(BaseModel):
    """A mapping in `goldgate.yaml`. A field's docstring is its entry in the policy reference."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        use_attribute_docstrings=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys_only(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for key in given:
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggest(str(key), cls.model_fields)}")
        # `leads:` with its entries commented out is null in YAML, and means the default.
        return {key: value for key, value in given.items() if value is not None}
