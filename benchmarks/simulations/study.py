"""What the studies share."""

from collections.abc import Callable, Iterator

import numpy as np

Rows = Iterator[tuple[dict[str, str], bool]]
"""Each row's cells by heading, and whether it meets its target."""

Study = Callable[[np.random.Generator, int], Rows]
