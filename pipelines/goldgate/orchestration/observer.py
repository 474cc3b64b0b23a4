"""How a job tells the command that started it what Dagster's log should not or cannot hold."""

from goldgate.steps import Result


class Observer:
    """Under the daemon nobody is watching, so this one does nothing."""

    def starting(self, name: str) -> None: ...

    def said(self, text: str) -> None: ...

    def finished(self, name: str, result: Result) -> None: ...

    def failed(self, error: Exception) -> None: ...
