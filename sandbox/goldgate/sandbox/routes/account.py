"""The server, the workspace and its members."""

from goldgate.sandbox.records import FOUNDED, ORGANIZATION_ID, WORKSPACE_ID, Row
from goldgate.sandbox.routes.call import Call, Router

router = Router("/api/v1")

WORKSPACE = {
    "id": WORKSPACE_ID,
    "display_name": "Goldgate sandbox",
    "created_at": FOUNDED,
    "tenant_handle": None,
}


@router("GET /info")
def info(call: Call) -> Row:
    return {
        "version": call.workspace.switches.version,
        "license_expiration_time": None,
        "batch_ingest_config": {
            "use_multipart_endpoint": True,
            "scale_up_qsize_trigger": 1000,
            "scale_up_nthreads_limit": 16,
            "scale_down_nempty_trigger": 4,
            "size_limit": 100,
            "size_limit_bytes": 20 * 2**20,
        },
        "instance_flags": {
            "dataset_examples_multipart_enabled": True,
            "zstd_compression_enabled": True,
            "ch_query_enabled": False,
            "sdb_query_enabled": True,
            "annotation_queue_run_methods_on_items_supported": True,
        },
    }


@router("GET /settings")
def settings(call: Call) -> Row:
    return WORKSPACE


@router("GET /workspaces")
def workspaces(call: Call) -> list[Row]:
    flags = {"is_personal": False, "is_deleted": False}
    return [{**WORKSPACE, **flags, "organization_id": ORGANIZATION_ID}]


@router("GET /workspaces/current/members")
def members(call: Call) -> Row:
    current = list(call.workspace.members.values())
    return {"tenant_id": WORKSPACE_ID, "members": current, "pending": []}
