"""The judge's assets. The daily job keeps the sets current; only a refresh tries a candidate."""

import dagster as dg

from goldgate.graph import (
    AT_HOME,
    ON_DEMAND,
    ProjectResource,
    asset_options,
    explaining,
    lake_asset,
)
from goldgate.judge.hub import read_versions
from goldgate.judge.publishing import export_sets, publish_sets
from goldgate.judge.refresh import try_candidate
from goldgate.judge.sets import choose_sets, choose_sets_if_none

GROUP = "judge"

raw_judge_versions = lake_asset("raw_judge_versions", GROUP, read_versions, "raw_projects")


class SetsConfig(dg.Config):
    choose_again: bool = False
    """Choose new members even though there are sets."""


@dg.asset(**asset_options("raw_judge_sets", GROUP, ["judge_labels"]))
@explaining
def raw_judge_sets(goldgate: ProjectResource, config: SetsConfig) -> dg.MaterializeResult[None]:
    counts = (choose_sets if config.choose_again else choose_sets_if_none)(goldgate)
    return dg.MaterializeResult(metadata={"changed": bool(counts.stored)})


@dg.asset(**asset_options("judge_exports", GROUP, ["judge_sets"]), op_tags=AT_HOME)
@explaining
def judge_exports(goldgate: ProjectResource) -> dg.MaterializeResult[None]:
    """The few-shot and held-out sets, as JSON Lines."""
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(export_sets(goldgate))})


@dg.asset(**asset_options("judge_dataset", GROUP, ["judge_sets"]))
@explaining
def judge_dataset(goldgate: ProjectResource) -> dg.MaterializeResult[None]:
    """The two sets as splits of a LangSmith dataset, tagged by their content."""
    published = publish_sets(goldgate)
    return dg.MaterializeResult(metadata={"tag": published[1]} if published else {})


@dg.asset(
    **asset_options("raw_judge_trials", GROUP, ["judge_dataset", "raw_judge_versions"]),
    tags=ON_DEMAND,
    op_tags=AT_HOME,
)
@explaining
def raw_judge_trials(
    context: dg.AssetExecutionContext, goldgate: ProjectResource
) -> dg.MaterializeResult[None]:
    trial = try_candidate(goldgate, context.log.info)
    figures = ("verdict", "reason", "gain", "p_value")
    return dg.MaterializeResult(metadata=trial and {f: trial["decision"][f] for f in figures})
