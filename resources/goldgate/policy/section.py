"""What every part of the policy has in common."""

from datetime import UTC, datetime
from typing import Annotated, Any

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from goldgate.errors import suggest


def _valid_cron(expression: str) -> str:
    try:
        CronSim(expression, datetime.now(UTC))
        is_valid = len(expression.split()) == 5
    except CronSimError:
        is_valid = False
    if not is_valid:
        raise ValueError(f"{expression!r} is not a cron expression. Write one like '0 5 * * *'.")
    return expression


Cron = Annotated[str, AfterValidator(_valid_cron)]


class Section(BaseModel):
    """A mapping in `goldgate.yaml`. A field's docstring is its entry in the policy reference."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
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
