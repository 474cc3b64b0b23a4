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


def followed_queues(project: Project) -> dict[str, str]:
    """The ids that the policy's names stood for when they were last read."""
    queues = project.tables.query("select queue, queue_id from stg_queues where not is_deleted")
    return dict(queues.fetchall())


def read_queues(project: Project, *, is_setup_to_come: bool = False) -> Counts:
    """A queue that LangSmith lacks is a mistake, unless it is about to be created."""
    names = workspace.queue_ids(project.api, followed_queues(project))
    for index, wanted in enumerate(project.policy.queues):
        if wanted.name not in names and not is_setup_to_come:
            raise UsageError(
                f"queues[{index}].name: LangSmith has no annotation queue {wanted.name!r}. "
                f"{suggest(wanted.name, names)} With write: true, a new name creates a queue."
            )
    found = {
        queue.name: workspace.queue(project.api, names[queue.name])
        for queue in project.policy.queues
        if queue.name in names
    }
    queues = [each | {"name": name, "current_name": each["name"]} for name, each in found.items()]
    return store_snapshot(project.tables, "raw_queues", queues)
