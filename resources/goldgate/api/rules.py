"""Switches an automation rule on or off, and changes nothing else about it."""

from goldgate.api.client import Api, Record

# An update replaces the rule, so everything that it accepts is sent back.
_WRITABLE = (
    *("display_name", "sampling_rate", "dataset_id", "group_by", "spend_limit"),
    *("filter", "trace_filter", "tree_filter", "thread_filter"),
    *("add_to_annotation_queue_id", "add_to_dataset_id", "add_to_dataset_prefer_correction"),
    *("evaluators", "code_evaluators", "evaluator_id", "evaluator_version", "alerts", "webhooks"),
    *("use_corrections_dataset", "num_few_shot_examples", "include_extended_stats"),
    *("extend_only", "is_tracing_disabled", "transient"),
    *("extend_evaluator_trace_retention", "extend_annotation_queue_trace_retention"),
    *("extend_dataset_trace_retention", "extend_webhook_trace_retention"),
)
# The listing spells these choices in upper case, and the update in lower.
_CHOICES = ("group_by", "language", "code_evaluator_input", "severity", "type", "window")


def set_enabled(api: Api, rule: Record, is_enabled: bool) -> None:
    """`rule` is a record of the v2 listing."""
    body = _lowered({name: rule[name] for name in _WRITABLE if rule.get(name) is not None})
    if "evaluator_id" in body:  # The listing spells out the evaluator that the id stands for.
        body = {k: v for k, v in body.items() if k not in ("evaluators", "code_evaluators")}
    for name in body.keys() & {"code_evaluators", "alerts"}:
        body[name] = [_lowered(each) for each in body[name]]
    if "spend_limit" in body:
        body["spend_limit"] = _lowered(body["spend_limit"])
    body |= {"session_id": rule["project_id"], "is_enabled": is_enabled}
    api.request("PATCH", f"/api/v1/runs/rules/{rule['id']}", body=body)


def _lowered(fields: Record) -> Record:
    return fields | {name: fields[name].lower() for name in _CHOICES if fields.get(name)}
