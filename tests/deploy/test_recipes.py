"""Each recipe's own commands, on a fresh installation, with the simulated refund agent."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import time

import dagster as dg
import pytest
from dagster._core.scheduler.instigation import InstigatorStatus
from ruamel.yaml import YAML

from goldgate.orchestration.instance import dagster_home
from goldgate.sandbox import Scenario
from support.golden import examples
from support.recipes import DEPLOY, ROOT, WORKFLOW, Machine, guide_commands, instructions

pytestmark = pytest.mark.slow

EXAMPLE = ROOT / "examples" / "refund_agent"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The Dockerfile's first stage. It takes most of the time, so the recipes share it."""
    machine = Machine(tmp_path_factory.mktemp("machine"))
    machine.build("installed", ROOT)
    return machine


@pytest.fixture
def machine(installed):
    shutil.rmtree(installed.path("/app"))
    installed.path("/app/data").mkdir(parents=True)
    return installed


@pytest.fixture
def staged(stage, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "example")
    subprocess.run([sys.executable, "simulate.py"], cwd=tmp_path / "example", check=True)
    policy = (EXAMPLE / "goldgate.yaml").read_text() + "evaluation: {target: 'agent:app'}\n"
    return stage(Scenario.read(tmp_path / "example" / "scenario"), policy)


def connection(staged):
    return {name: staged.environment[name] for name in ("LANGSMITH_ENDPOINT", "LANGSMITH_API_KEY")}


def n_published(staged):
    return len(examples(staged, "refund-agent-golden", "latest-approved"))


def wait_until(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(3)


def test_one_server_publishes_and_audits(machine, staged):
    checkout = machine.path("/checkout")
    for file in DEPLOY.glob("server/*"):
        machine.put(file, "/checkout/deploy/server")
    shutil.copy(staged.policy_path, checkout)
    secrets = (DEPLOY / "goldgate.env.example").read_text()
    for name, value in connection(staged).items():
        secrets, n_filled = re.subn(f"{name}='.*'", f"{name}='{value}'", secrets)
        assert n_filled == 1
    (checkout / "deploy" / "goldgate.env").write_text(secrets)
    commands = guide_commands("One server").splitlines()
    done = [line for word, line in instructions("installed") if word == "RUN"][:2]
    assert commands[:2] == done
    not_in_a_container = "unset GOLDGATE_POLICY GOLDGATE_BUDGET_DIR"

    machine.shell("\n".join([not_in_a_container, *commands[2:]]), checkout)
    units = machine.path("/etc/systemd/system")
    [start] = re.findall("ExecStart=(.*)", (units / "goldgate@.service").read_text())
    printed = ""
    for timer in re.findall(r"\S+\.timer", commands[-1]):
        [instance] = re.findall(r"Unit=goldgate@(\w+)", (units / timer).read_text())
        printed += machine.shell(f"{not_in_a_container}\n{start.replace('%i', instance)}").stdout

    assert n_published(staged) == 10
    assert "No findings." in printed
    assert machine.path("/var/lib/goldgate/data/report.html").exists()
    assert machine.path("/etc/goldgate.env").stat().st_mode & 0o007 == 0


def test_the_container_runs_its_schedule_and_stops_cleanly(machine, staged):
    policy = staged.policy_path.read_text() + "daily_schedule: '* * * * *'\n"
    machine.path("/app/goldgate.yaml").write_text(policy)
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]

    def command(word):
        """On a loopback address that is not the default, in place of all addresses."""
        text = re.search(r"\[.*", dict(instructions("ui"))[word])[0].replace("3000", str(port))
        return json.loads(re.sub(r"0\.0\.0\.0|127\.0\.0\.1", "127.0.0.2", text))

    def is_healthy():
        return machine.shell(shlex.join(command("HEALTHCHECK")), exit_code=None).returncode == 0

    assert not is_healthy()
    environment = machine.environment | connection(staged)
    container = subprocess.Popen(command("CMD"), cwd=machine.folder, env=environment)
    try:
        wait_until(lambda: container.poll() is not None or is_healthy())
        assert container.poll() is None
        with dg.DagsterInstance.from_config(str(machine.path("/app/data/dagster"))) as instance:
            daily = dg.RunsFilter(job_name="goldgate_daily")
            wait_until(lambda: instance.get_runs(daily))
            for each in instance.all_instigator_state():  # One run is enough.
                instance.update_instigator_state(each.with_status(InstigatorStatus.STOPPED))
            wait_until(lambda: all(run.is_finished for run in instance.get_runs()))
            assert all(run.is_success for run in instance.get_runs(daily))
    finally:
        container.terminate()
        container.wait(120)

    assert (container.returncode, is_healthy()) == (0, False)
    assert n_published(staged) == 10
    assert {path.name for path in machine.path("/app").iterdir()} == {"data", "goldgate.yaml"}


# Reads the guide's command as the `dagster-cloud` program does, and the result as the agent does.
_AS_THE_AGENT = """
import json, sys
from dagster._config import validate_config
from dagster_cloud.workspace.config_schema.docker import SHARED_DOCKER_CONFIG
from dagster_cloud_cli.commands import workspace
from dagster_cloud_cli.config.models import Location
from dagster_cloud_cli.entrypoint import app

def keep(client, location, **_):
    del location["git"]  # The program adds this itself.
    context = Location(**location).container_context["docker"]
    assert validate_config(SHARED_DOCKER_CONFIG, context).success
    print(json.dumps(location))

workspace._add_or_update_location = keep
app(sys.argv[1:])
"""


def test_the_dagster_plus_location_is_valid_and_its_job_runs(machine, staged):
    machine.build("dagster-plus", staged.folder)
    add = guide_commands("Dagster+").splitlines()[-1]
    add = add.replace("dagster-cloud", f"python -c {shlex.quote(_AS_THE_AGENT)}", 1)

    nowhere = os.environ["LANGSMITH_ENDPOINT"]
    printed = machine.shell(f"{add} --url {nowhere} --api-token unused", ROOT, IMAGE="goldgate:1")

    location = json.loads(printed.stdout.splitlines()[-1])
    docker = location["container_context"]["docker"]
    assert location["image"] == "goldgate:1"
    assert docker["container_kwargs"]["volumes"] == ["goldgate_data:/app/data"]
    today = time.strftime("%Y-%m-%d", time.gmtime())
    days = {"dagster/asset_partition_range_start": "2026-11-01"}
    days["dagster/asset_partition_range_end"] = today
    machine.shell(
        f"cd {location['working_directory']}\n"
        f"dagster job execute -m {location['code_source']['module_name']} -j goldgate_daily "
        f"--tags '{json.dumps(days)}'",
        DAGSTER_HOME=str(dagster_home(staged.project.policy)),  # In place of Dagster+'s instance.
        **{name: staged.environment[name] for name in docker["env_vars"]},
    )
    assert n_published(staged) == 10
    assert "10 approved" in machine.shell("goldgate status").stdout


class Repository:
    """An app's repository on a runner, whose main branch has the first version of the agent."""

    def __init__(self, machine, staged, folder):
        self.machine, self.folder, self.summary = machine, folder, folder.with_suffix(".md")
        self.secrets = connection(staged)
        folder.mkdir()
        shutil.copy(staged.policy_path, folder)
        (folder / "requirements.txt").write_text("langsmith\n")
        (folder / "agent.py").write_text((EXAMPLE / "agent.py").read_text() + "app = v1\n")
        self.git("init -b main", "add .", "commit -m start")

    def git(self, *commands):
        git = "git -c user.name=test -c user.email=test@example.com"
        script = "\n".join(f"{git} {command}" for command in commands)
        return self.machine.shell(script, self.folder).stdout

    def open_pull_request(self, line):
        """Runs the workflow's shell steps on the merge commit. Returns the last one that ran."""
        self.git("checkout -B change main", "clean -fdx")
        with (self.folder / "agent.py").open("a") as source:
            source.write(line + "\n")
        self.git("commit -am change", "checkout --detach main", "merge --no-ff -m merge change")
        key = self.secrets["LANGSMITH_API_KEY"]
        values = {
            "secrets.LANGSMITH_API_KEY": key,
            "secrets.LANGSMITH_API_KEY != ''": json.dumps(key != ""),
            "vars.LANGSMITH_ENDPOINT": self.secrets["LANGSMITH_ENDPOINT"],
            "vars.GOLDGATE_SOURCE": str(self.machine.path("/src")),
            "github.event.pull_request.number": "7",
        }
        runner = {
            "GITHUB_SHA": self.git("rev-parse HEAD").strip(),
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "GOLDGATE_POLICY": "",
        }
        for step in YAML(typ="safe", pure=True).load(WORKFLOW)["jobs"]["gate"]["steps"]:
            if "run" in step:
                given = {
                    name: re.sub(r"\$\{\{ (.*?) }}", lambda found: values[found[1]], value)
                    for name, value in step["env"].items()
                }
                done = self.machine.shell(step["run"], self.folder, None, **runner, **given)
                if done.returncode:
                    break
        return done


def test_the_workflow_passes_a_harmless_change_and_blocks_the_rest(machine, staged, tmp_path):
    staged.goldgate("run")  # Another deployment owns the dataset, as in production.
    repository = Repository(machine, staged, tmp_path / "repository")

    harmless = repository.open_pull_request("print('::error::what a customer typed')")
    assert harmless.returncode == 0, harmless.stdout
    assert "Regression gate: passed" in repository.summary.read_text()
    assert re.fullmatch(
        r"::stop-commands::(\w+)\n.*::error::what a customer typed.*\n::\1::\n",
        harmless.stdout,
        re.DOTALL,
    )

    hasty = repository.open_pull_request("app = v2")
    assert hasty.returncode == 1
    assert "Regression gate: blocked" in repository.summary.read_text()

    repository.secrets["LANGSMITH_API_KEY"] = ""
    n_requests = len(staged.sandbox.requests)
    fork = repository.open_pull_request("# From a fork.")
    assert (fork.returncode, len(staged.sandbox.requests)) == (1, n_requests)
    assert "as it is for forks" in fork.stdout
