"""Settings of the review rules."""

from typing import Annotated

from pydantic import Field

from goldgate.policy.section import Section


class Reviews(Section):
    """How reviews are read."""

    correction_markers: tuple[Annotated[str, Field(min_length=1)], ...] = (
        "should be",
        "should have",
        "should say",
        "correct answer is",
    )
    """With one of these phrases, a comment on a passing review proposes a correction. Praise such
    as "just as it should be" does not."""
    export_inline: int | None = Field(default=None, ge=1)
    """The complete reviews that make an example of a run in no queue. Default: none do."""
    allowed_child_runs: tuple[str, ...] = ()
    """Names of child runs that may become examples. Otherwise only root runs do."""
    output_field: str | None = None
    """The output field that a plain-text correction replaces. Default: the one with the reply."""
