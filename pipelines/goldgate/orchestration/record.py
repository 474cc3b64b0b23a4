"""Does an op's work, and turns every build, check and lake write along the way into an event.

A step builds whichever stale tables it reads, and may write several lake tables. Those are
reported too, whether or not the run selected them.
"""

from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import dagster as dg

from goldgate.errors import GoldgateError
from goldgate.errors.explaining import explained
from goldgate.graph import held_up_by, is_built, steps
from goldgate.orchestration.days import data_version
from goldgate.orchestration.figures import as_checked, describe, displayed
from goldgate.orchestration.scope import Scope
from goldgate.orchestration.sqlite import batched_history
from goldgate.steps import Checked, Result, Run
from goldgate.tables.catalog import Table, catalog
from goldgate.tables.checks import ChecksFailed

Context = dg.AssetExecutionContext | dg.OpExecutionContext
Events = Iterator[Any]


@contextmanager
def recording(scope: Scope, context: Context) -> Iterator["Recorder"]:
    """A failure stops only the work that needs it. All are raised when the block ends.

    A halt fails the run too. The observer has it as a result, so a command can carry on from it.
    """
    try:
        with explained(dg.Failure), batched_history(Path(context.instance.root_directory)):
            recorder, tables = Recorder(scope, context), scope.project(context).tables
            tables.stop_building()
            tables.on_build = recorder.note_build
            try:
                yield recorder
            finally:
                tables.on_build = None
            if recorder.failures:
                raise as_one(list(recorder.failures.values()))
    except Exception as error:
        scope.observer.failed(error)
        raise
    if recorder.halts:
        raise dg.Failure("\n".join(recorder.halts), allow_retries=False)


def as_one(errors: list[Exception]) -> Exception:
    """A line for each cause, as an outage fails many steps with the same words."""
    causes = list(dict.fromkeys(map(str, errors)))
    if len(causes) == 1:
        return errors[0]
    together = GoldgateError("\n".join(causes))
    together.__cause__ = errors[0]
    return together


class Recorder:
    def __init__(self, scope: Scope, context: Context) -> None:
        self.failures: dict[str, Exception] = {}
        self.halts: list[str] = []
        self._scope, self._context = scope, context
        self._project = scope.project(context)
        self._project.lake.written.clear()
        self._built: dict[str, Result] = {}
        self._skipped: set[str] = set()
        self._outputs: Collection[dg.AssetKey | dg.AssetCheckKey] = ()
        if isinstance(context, dg.AssetExecutionContext):
            self._outputs = {*context.selected_asset_keys, *context.selected_asset_check_keys}

    def say(self, text: str) -> None:
        self._context.log.info(text)
        self._scope.observer.said(text)

    def note_build(self, table: Table) -> None:
        """Described at once, as a later look could find it stale and build it again."""
        self._built[table.name] = describe(self._project.tables, table)

    def perform(self, names: Iterable[str], run: Run) -> Events:
        """Runs steps and brings tables up to date, in that order."""

        def spares_lake(name: str) -> bool:
            return is_built(name) or bool(steps()[name].excuse(run))

        for _, together in groupby(names, spares_lake):
            group = list(together)
            ahead = [name for name in group if is_built(name) and not self._missing_for(name)]
            with self._project.tables.building(ahead) if ahead else nullcontext():
                for name in group:
                    yield from self._perform(name, run)

    def _missing_for(self, name: str) -> list[str]:
        return held_up_by(name, self._skipped | self.failures.keys())

    def _perform(self, name: str, run: Run) -> Events:
        if missing := self._missing_for(name):
            self._context.log.warning(f"{name} was skipped, as it needs {', '.join(missing)}.")
            self._skipped.add(name)
            return
        work = partial(self._step, name, run) if name in steps() else partial(self._table, name)
        if result := (yield from self.attempt(name, work)):
            yield from self._own_events(name, result, run)

    def covered(self, name: str, cause: str) -> Events:
        """Reports a step whose work was done as part of other work."""
        yield dg.AssetMaterialization(self._scope.key(name), metadata={"by": cause})

    def attempt(self, name: str, work: Callable[[], Any]) -> Generator[Any, None, Any]:
        """Yields what `work` built and wrote. Returns what it did, or None if it failed."""
        self._scope.observer.starting(name)
        outcome = None
        try:
            with explained(dg.Failure):
                outcome = work()
        except Exception as error:
            self.failures[name] = error
        yield from self._side_effects(name)
        return outcome

    def _step(self, name: str, run: Run) -> Result:
        step = steps()[name]
        result = step.perform(run)
        if name in catalog():
            metadata = {**result.metadata, **self._project.lake.written.pop(name, {})}
            if not step.by_day:
                count = f"select count(observed_at) from {name}"
                metadata["dagster/row_count"] = self._project.tables.value(count)
            result = replace(result, metadata=metadata)
        if result.halt:
            self.halts.append(result.halt)
        self._scope.observer.finished(name, result)
        return result

    def _table(self, name: str) -> Result:
        tables = self._project.tables
        tables.ensure(name)
        return self._built.pop(name, None) or describe(tables, catalog()[name])

    def _own_events(self, name: str, result: Result, run: Run) -> Events:
        key, metadata = self._scope.key(name), displayed(result.metadata)
        if result.halt:
            yield dg.AssetObservation(key, f"Halted. {result.halt}", metadata)
        elif result.rows_by_day:
            yield from self._days(key, result, run)
        elif key in self._outputs:
            yield dg.MaterializeResult(
                asset_key=key, metadata=metadata, data_version=data_version(name)
            )
        else:
            yield dg.AssetMaterialization(key, metadata=metadata)
        yield from self._checks(name, result.checks, self._outputs)

    def _days(self, key: dg.AssetKey, result: Result, run: Run) -> Events:
        """Each partition gets its own count. Dagster would copy the run's totals to every one."""
        assert isinstance(self._context, dg.AssetExecutionContext)
        yield dg.AssetObservation(key, "Over all the days of this run.", result.metadata)
        for day, n_rows in sorted(result.rows_by_day.items()):
            own = {"dagster/partition_row_count": n_rows}
            if day in run.days:
                self._context.add_asset_metadata(own, asset_key=key, partition_key=day.isoformat())
            else:
                yield dg.AssetMaterialization(key, metadata=own, partition=day.isoformat())
        yield dg.MaterializeResult(asset_key=key)

    def _side_effects(self, cause: str) -> Events:
        written = self._project.lake.written
        for name in list(written):
            # A write outside a day's own step completes no partition.
            is_by_day = name in steps() and steps()[name].by_day
            event = dg.AssetObservation if is_by_day else dg.AssetMaterialization
            tags = {"dagster/data_version": fixed.value} if (fixed := data_version(name)) else None
            yield event(
                self._scope.key(name), metadata={**written.pop(name), "by": cause}, tags=tags
            )
        for name in list(self._built):
            built = self._built.pop(name)
            metadata = {**displayed(built.metadata), "by": cause}
            yield dg.AssetMaterialization(self._scope.key(name), metadata=metadata)
            yield from self._checks(name, built.checks)
        if isinstance(error := self.failures.get(cause), ChecksFailed):
            yield from self._checks(error.table.name, as_checked(error.results))

    def _checks(
        self, name: str, checks: Mapping[str, Checked], outputs: Collection[object] = ()
    ) -> Events:
        key, severity = self._scope.key(name), dg.AssetCheckSeverity
        for check, found in checks.items():
            is_output = dg.AssetCheckKey(key, check) in outputs
            yield (dg.AssetCheckResult if is_output else dg.AssetCheckEvaluation)(
                asset_key=key,
                check_name=check,
                passed=found.passed,
                severity=severity.ERROR if found.is_error else severity.WARN,
                description=found.description,
                metadata=displayed(found.metadata),
            )
