"""LangSmith's routes, a module for each resource. Each module exposes a `router`."""

from starlette.applications import Starlette

from goldgate.sandbox import model
from goldgate.sandbox.routes import (
    account,
    configs,
    datasets,
    evaluators,
    example_writes,
    examples,
    experiments,
    feedback,
    items,
    legacy,
    projects,
    prompts,
    queues,
    reviews,
    rules,
    runs,
    traces,
    tracing,
)
from goldgate.sandbox.workspace import Workspace

# The first match wins: `/runs/rules` must come before `/runs/{id}`, and the refusals last.
MODULES = (
    *(account, projects, rules, runs, traces, tracing, feedback, configs, queues, items, reviews),
    *(datasets, examples, example_writes, experiments, prompts, evaluators, legacy),
)


def build_app(workspace: Workspace) -> Starlette:
    langsmith_routes = [route for module in MODULES for route in module.router.routes]
    app = Starlette(routes=[*model.routes, *langsmith_routes])
    app.state.workspace = workspace
    return app
