"""Defaults for a workspace's small records: projects, members, rules and feedback configs."""

from goldgate.sandbox.records import FOUNDED, ORGANIZATION_ID, WORKSPACE_ID, Row, stable_id

MEMBER_IDS = ("id", "user_id", "ls_user_id")
RULE_FLAGS = (
    *("add_to_dataset_prefer_correction", "extend_only", "include_extended_stats", "transient"),
    *("is_managed_evaluator", "is_tracing_disabled", "use_corrections_dataset"),
)


def filled_project(given: Row) -> Row:
    return {
        "id": stable_id("project", given["name"]),
        "tenant_id": WORKSPACE_ID,
        "start_time": FOUNDED,
        "trace_tier": "longlived" if given.get("reference_dataset_id") else "shortlived",
        **dict.fromkeys(("end_time", "description", "extra", "reference_dataset_id")),
        **given,
    }


def filled_member(given: Row) -> Row:
    return {
        **{kind: stable_id(kind, given) for kind in MEMBER_IDS},
        "organization_id": ORGANIZATION_ID,
        "tenant_id": WORKSPACE_ID,
        "created_at": FOUNDED,
        "read_only": False,
        "email": None,
        "full_name": None,
        **given,
    }


def filled_rule(given: Row, default_project: str | None) -> Row:
    """In the v2 shape, whose `project_id` is v1's `session_id`."""
    project = given.get("session_id") or (None if given.get("dataset_id") else default_project)
    return {
        "id": stable_id("rule", given),
        "tenant_id": WORKSPACE_ID,
        "project_id": project,
        "display_name": "rule",
        "is_enabled": True,
        "sampling_rate": 1.0,
        "evaluator_version": 3,
        "created_at": FOUNDED + "Z",
        "updated_at": FOUNDED + "Z",
        **dict.fromkeys(RULE_FLAGS, False),
        **{field: value for field, value in given.items() if field != "session_id"},
    }


def filled_config(given: Row) -> Row:
    return {
        "id": stable_id("config", given["feedback_key"]),
        "tenant_id": WORKSPACE_ID,
        "feedback_config": {"type": "continuous"},
        "is_lower_score_better": False,
        "is_enforced": False,
        "modified_at": FOUNDED,
        **given,
    }
