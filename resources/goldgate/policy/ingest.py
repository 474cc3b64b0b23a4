"""How LangSmith is read."""

from pydantic import Field

from goldgate.policy.section import Section


class Ingest(Section):
    """How far back each run looks, and how hard it may press LangSmith."""

    human_lookback_days: int = Field(default=30, ge=1, le=400)
    """Days of reviewers' feedback that each run reads again, to see edits and deletions."""
    machine_lookback_days: int = Field(default=3, ge=1, le=400)
    """Days of runs, and of all other feedback, that each run reads again."""
    count_tool_calls: bool = True
    """Reads the status of every tool run, for `runs`. It takes a request for each 1,000."""
    request_share: float = Field(default=0.9, gt=0)
    """The share of LangSmith Cloud's rate limits to use. Self-hosted servers may allow over 1."""
    concurrency: int = Field(default=12, ge=1, le=64)
    """Requests in flight at once."""
    timeout_seconds: float = Field(default=90, gt=0)
    """How long one request may stall."""
    retry_seconds: float = Field(default=180, ge=0)
    """How long a failing request is retried. The default outlasts a one-minute rate window."""
    max_record_mb: float = Field(default=20, gt=0, le=500)
    """A larger record is set aside in `rejected_records`."""
