"""The steps that an app takes during one run, for judges that are shown them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from langsmith import get_current_run_tree

from goldgate.experiments.tools import as_json
from goldgate.traces.executed import Run


@contextmanager
def watched(children: list[Run]) -> Iterator[None]:
    """Fills `children` as a stored trace has them. `@traceable` steps exist only while tracing."""
    from langchain_core.tracers.context import collect_runs  # slow to import

    trace = get_current_run_tree()
    with collect_runs() as collector:
        yield
    trees = [*collector.traced_runs, *(trace.child_runs if trace else ())]
    runs = {run["id"]: run for run in _flat(trees, [])}
    children += sorted(runs.values(), key=lambda run: run["start_time"])


def _flat(trees: Sequence[Any], parent_ids: list[str]) -> Iterator[Run]:
    for tree in trees:
        yield {
            "id": str(tree.id),
            "name": tree.name,
            "run_type": tree.run_type.upper(),
            "parent_run_ids": parent_ids,
            "start_time": tree.start_time,
            "outputs": as_json(tree.outputs),
        }
        yield from _flat(tree.child_runs, [*parent_ids, str(tree.id)])
