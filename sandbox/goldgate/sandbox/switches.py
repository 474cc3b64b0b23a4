"""The ways in which one LangSmith may differ from another, or from what its documents say."""

from dataclasses import dataclass
from typing import Literal


@dataclass(slots=True)
class Switches:
    """Each takes effect at the next request."""

    latency_ms: float = 0
    """Added to every request. Concurrent requests wait side by side."""
    rate_limits: bool = False
    """Answer 429 past the limits documented for LangSmith Cloud."""
    rate_window_scale: float = 1
    """Multiplies each limit's window: 0.01 turns ten seconds into a tenth of one."""
    rate_limit_scale: float = 1
    """Multiplies the requests allowed in each window."""
    retry_after: bool = True
    """A rate limit's 429 carries `Retry-After`."""
    api_key: str | None = None
    """The only key accepted. By default any key is, or none."""
    org_scoped_key: bool = False
    """Requests must name the workspace in `X-Tenant-Id`."""
    version: str = "0.18.0"
    """What `/info` reports. It changes no behaviour."""
    log_replies: bool = False
    """The request log keeps the body of each reply."""

    run_order: Literal["newest_first", "oldest_first"] = "newest_first"
    """The order of a run query's results."""
    empty_pages: bool = False
    """An empty page with a cursor comes before each page of a cursor-paged list."""
    arrival_lag_seconds: float = 0
    """Runs and feedback added from now on stay out of lists for this long."""
    feedback_time_bounds: bool = True
    """Run queries take `min_feedback_modified_at` and its upper twin. Otherwise 501."""

    feedback_ties: Literal["id_descending", "id_ascending", "unstable"] = "id_descending"
    """The order of feedback created at one instant. `unstable` differs on each request."""
    repeated_feedback_id: Literal["conflict", "overwrite"] = "conflict"
    """What posting an existing feedback id does."""
    edits_in_place: bool = True
    """A person's edit changes the row. Otherwise it adds a new row beside the old one."""
    feedback_expires: bool = True
    """Feedback expires with its trace."""

    multi_reviewer: bool = True
    """Built-in agreement, per-item reviews and finals are available. Otherwise 501."""
    open_status: bool = True
    """Items can be listed with `status=open`. Otherwise 400."""
    repeated_queue_add: Literal["duplicate", "ignore"] = "duplicate"
    """What adding a run to a queue that holds it does."""
    completed_by_id: Literal["ls_user_id", "user_id", "id"] = "ls_user_id"
    """Which of a member's three ids `completed_by` holds."""
    items_expire: bool = False
    """Queue items expire with their trace."""
    finals_name_author: bool = False
    """The feedback row behind a built-in final names who set it."""
    finals_keep_id: bool = True
    """A changed final keeps the id and `created_at` of its feedback row."""
    queue_patch_resets: bool = True
    """A queue update that omits the reviewer count or reservations resets them."""

    example_metadata_merges: bool = False
    """An example update merges its metadata into the old. Otherwise it replaces it."""
    source_run_required: bool = False
    """An example whose source run is unknown or expired is refused with 404."""
