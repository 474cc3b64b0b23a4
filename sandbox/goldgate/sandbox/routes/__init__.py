"""LangSmith's routes, a module for each resource. Each module exposes a `router`."""

from starlette.applications import Starlette

from goldgate.sandbox.routes import (
    account,
    configs,
    feedback,
    items,
    legacy,
    projects,
    queues,
    reviews,
    rules,
    runs,
    traces,
)
from goldgate.sandbox.workspace import Workspace

# The first match wins: `/runs/rules` must come before `/runs/{id}`, and the refusals last.
MODULES = (
    account,
    projects,
    rules,
    runs,
    traces,
    feedback,
    configs,
    queues,
    items,
    reviews,
    legacy,
)


def build_app(workspace: Workspace) -> Starlette:
    app = Starlette(routes=[route for module in MODULES for route in module.router.routes])
    app.state.workspace = workspace
    return app
