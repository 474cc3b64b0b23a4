from goldgate.traces.turn import Turn
from goldgate.trajectories.extraction import path_of


def extract(run, policy):
    """The path of a run that has no earlier turns."""
    return path_of(Turn(run), policy)
