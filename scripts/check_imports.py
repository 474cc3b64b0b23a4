"""Fails unless imports point down: pipelines, then assets, then resources.

The layers share one namespace, so a module's layer is the folder that its file is in.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import grimp

ROOT = Path(__file__).parent.parent
MAY_IMPORT = {
    "pipelines": {"pipelines", "assets", "resources"},
    "assets": {"assets", "resources"},
    "resources": {"resources"},
    "sandbox": {"sandbox", "resources"},
}
LAYERS = {
    path.stem: layer for layer in MAY_IMPORT for path in (ROOT / layer / "goldgate").iterdir()
}


def faults() -> Iterator[str]:
    graph = grimp.build_graph("goldgate", include_external_packages=True, cache_dir=None)
    for importer in sorted(module for module in graph.modules if module.startswith("goldgate.")):
        package = importer.split(".")[1]
        allowed = MAY_IMPORT[LAYERS[package]] | ({"sandbox"} if package == "cli" else set())
        for imported in graph.find_modules_directly_imported_by(importer):
            if imported.startswith("goldgate.") and LAYERS[imported.split(".")[1]] not in allowed:
                yield f"{importer} may not import {imported}"
            if imported == "dagster" and package == "stats":
                yield f"{importer} may not import dagster"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
