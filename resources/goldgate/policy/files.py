"""Files of ratings, which are read beside LangSmith or in place of it."""

from pathlib import Path
from typing import Literal

from pydantic import Field, computed_field

from goldgate.policy.section import Section

Part = Literal[
    "item",
    "key",
    "rater",
    "kind",
    "score",
    "input",
    "output",
    "note",
    "time",
    "version",
    "category",
]


class RatingsFile(Section):
    """One CSV, TSV, Excel, JSON Lines or Parquet file."""

    path: Path
    """Relative to the policy."""
    random_sample: bool = False
    """The items that people rated were picked at random, so they can measure a judge."""
    reviewers: int = Field(default=1, ge=1)
    """How many counted reviews an item needs."""
    sheet: str | None = None
    """The sheet of a workbook that has several."""
    columns: dict[Part, str] = Field(default_factory=dict)
    """Columns with unusual names, such as `{item: Ticket, rater: Checked by}`."""
    ignore: tuple[str, ...] = ()
    """Columns that hold no ratings."""
    key: str | None = None
    """The rubric key, if no column gives it. Default: the rubric's only key."""
    judges: tuple[str, ...] = ()
    """The raters that are models, if no column gives each rater's kind."""
    day_first: bool | None = None
    """Whether 01/02/2026 is in February. Needed only if no date in the file settles it."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def name(self) -> str:
        """Tells its ratings from those of the other files."""
        return self.path.as_posix() + (f"#{self.sheet}" if self.sheet else "")

    def path_in(self, folder: Path) -> Path:
        return folder / self.path.expanduser()
