"""Takes snapshots of the workspace's small collections."""

from goldgate.api import workspace
from goldgate.api.links import Links
from goldgate.errors import UsageError, suggest
from goldgate.lake.loading import Counts, store, store_snapshot
from goldgate.project import Project


def read_project(project: Project) -> Counts:
    found = project.tracing_project
    links = Links(project.api.connection, str(found["tenant_id"]), project.id)
    return store(project.tables, "raw_projects", [found | {"url": links.project()}])


def read_members(project: Project) -> Counts:
    return store_snapshot(project.tables, "raw_members", workspace.members(project.api))


def read_rules(project: Project) -> Counts:
    return store_snapshot(project.tables, "raw_rules", workspace.rules(project.api, project.id))


def read_feedback_configs(project: Project) -> Counts:
    configs = workspace.feedback_configs(project.api)
    return store(project.tables, "raw_feedback_configs", configs)


def read_queues(project: Project, *, is_setup_to_come: bool = False) -> Counts:
    """A queue that LangSmith lacks is a mistake, unless it is about to be created."""
    listed = workspace.queues(project.api)
    names = {queue["name"] for queue in listed}
    for index, wanted in enumerate(project.policy.queues):
        if wanted.name not in names and not is_setup_to_come:
            raise UsageError(
                f"queues[{index}].name: LangSmith has no annotation queue {wanted.name!r}. "
                f"{suggest(wanted.name, names)} With write: true, a new name creates a queue."
            )
    followed = {queue.name for queue in project.policy.queues}
    queues = [
        workspace.queue(project.api, each["id"]) for each in listed if each["name"] in followed
    ]
    return store_snapshot(project.tables, "raw_queues", queues)
