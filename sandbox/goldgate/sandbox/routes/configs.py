"""Feedback configs: the scale that each feedback key is answered on."""

from typing import Literal, Self

from pydantic import Field, model_validator

from goldgate.sandbox.records import ApiError, Row, find, new_id, now, v1_time
from goldgate.sandbox.routes.call import Call, Params, Router
from goldgate.sandbox.routes.paging import NamedPage
from goldgate.sandbox.store.settings import filled_config

router = Router("/api/v1/feedback-configs")


class Category(Params):
    value: float
    label: str | None = None


class Scale(Params):
    type: Literal["continuous", "categorical", "freeform"]
    min: float | None = None
    max: float | None = None
    categories: list[Category] | None = None
    allows_multiple_categories: bool | None = None

    @model_validator(mode="after")
    def check(self) -> Self:
        categories = self.categories or []
        values = [each.value for each in categories]
        labels = [each.label for each in categories if each.label]
        low = float("-inf") if self.min is None else self.min
        high = float("inf") if self.max is None else self.max
        if self.type != "continuous" and (self.min, self.max) != (None, None):
            raise ValueError(f"a {self.type} config takes no min or max")
        if self.type == "freeform" and categories:
            raise ValueError("a freeform config takes no categories")
        if self.type == "categorical" and len(categories) < 2:
            raise ValueError("a categorical config needs at least two categories")
        if len(set(values)) < len(values) or len(set(labels)) < len(labels):
            raise ValueError("categories need distinct values and labels")
        if low >= high or not all(low <= value <= high for value in values):
            raise ValueError("min must be below max, with every category between them")
        return self

    def stored(self) -> Row:
        return self.model_dump(exclude_none=True)


class ConfigKey(Params):
    feedback_key: str


class NewConfig(ConfigKey):
    feedback_config: Scale
    is_lower_score_better: bool | None = None


class ConfigChange(ConfigKey):
    feedback_config: Scale | None = None
    is_lower_score_better: bool | None = None


class ConfigQuery(NamedPage):
    key: list[str] = Field(default_factory=list, max_length=50)


def ensure_config(call: Call, key: str, scale: Scale, is_lower_better: bool = False) -> Row:
    """A key's config, created if it has none. One that differs is refused."""
    configs = call.workspace.feedback_configs
    if key not in configs:
        given = {"id": new_id(), "feedback_key": key, "modified_at": v1_time(now())}
        scoring = {"feedback_config": scale.stored(), "is_lower_score_better": is_lower_better}
        configs[key] = filled_config(given | scoring)
    if Scale.model_validate(configs[key]["feedback_config"]).stored() != scale.stored():
        raise ApiError(400, f"Feedback config mismatch: {key} already has a different config")
    return configs[key]


@router("GET")
def list_configs(call: Call) -> list[Row]:
    query, configs = call.query(ConfigQuery), call.workspace.feedback_configs
    keys = (key for key in configs if query.has_name(key) and (not query.key or key in query.key))
    return [configs[key] for key in query.of(keys)]


@router("POST")
def create_config(call: Call) -> Row:
    body = call.body(NewConfig)
    is_lower_better = bool(body.is_lower_score_better)
    return ensure_config(call, body.feedback_key, body.feedback_config, is_lower_better)


@router("PATCH")
def update_config(call: Call) -> Row:
    body = call.body(ConfigChange)
    config = find(call.workspace.feedback_configs, body.feedback_key, "Feedback config")
    config.update(body.model_dump(exclude_none=True), modified_at=v1_time(now()))
    return config


@router("DELETE", status=204)
def delete_config(call: Call) -> None:
    key = call.query(ConfigKey).feedback_key
    find(call.workspace.feedback_configs, key, "Feedback config")
    del call.workspace.feedback_configs[key]
