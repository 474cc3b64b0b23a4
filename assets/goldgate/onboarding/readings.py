"""The policy's files as they are now, each read once however many checks look at it."""

from typing import TYPE_CHECKING

from goldgate.policy import Policy
from goldgate.policy.files import RatingsFile

if TYPE_CHECKING:
    from goldgate.ingest.files.ratings import Ratings


class Readings:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._by_name: dict[str, Ratings] = {}

    def of(self, file: RatingsFile) -> "Ratings":
        from goldgate.ingest.files.ratings import read_ratings  # Spares other policies pandas.

        if file.name not in self._by_name:
            policy = self._policy
            read = read_ratings(file, policy.folder, policy.rubric, policy.segments)
            self._by_name[file.name] = read
        return self._by_name[file.name]

    def keys(self) -> set[str]:
        return {key for file in self._policy.files for key in self.of(file).ratings["key"].unique()}
