"""The files under deploy/ pass their own tools' checks, and keep their promises of safety."""

import json
import os
import shutil
import subprocess

import pytest
from ruamel.yaml import YAML

from support.recipes import DEPLOY, WORKFLOW, Machine, instructions


def check(tool, *arguments, **environment):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not on PATH")
    done = subprocess.run(
        [tool, *arguments], env=os.environ | environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


def test_systemd_accepts_the_units(tmp_path):
    machine = Machine(tmp_path)
    machine.put(DEPLOY / "server" / "goldgate", "/usr/local/bin")
    timers = [machine.put(timer, "/etc") for timer in DEPLOY.glob("server/*.timer")]
    machine.put(DEPLOY / "server" / "goldgate@.service", "/etc")

    # A setting that it does not know is only a warning, which `check` fails on too.
    check("systemd-analyze", "verify", *timers, machine.path("/etc/goldgate@run.service"))


def test_shellcheck_accepts_the_servers_script():
    check("shellcheck", DEPLOY / "server" / "goldgate")


def test_actionlint_accepts_the_workflow():
    check("actionlint", WORKFLOW)


def test_compose_keeps_the_ui_local_the_data_on_a_volume_and_a_secret_whole(tmp_path):
    shutil.copy(DEPLOY / "compose.yaml", tmp_path)
    secrets = (DEPLOY / "goldgate.env.example").read_text()
    (tmp_path / "goldgate.env").write_text(secrets + "SLACK_URL='json://a/b?c=$d&e=#f'\n")

    printed = check(
        *("docker-compose", "-f", tmp_path / "compose.yaml", "config", "--format", "json"),
        DOCKER_HOST=f"unix://{tmp_path}/no-engine",
    )

    config = json.loads(printed)
    [service] = config["services"].values()
    assert [port["host_ip"] for port in service["ports"]] == ["127.0.0.1"]
    mounts = {mount["target"]: mount for mount in service["volumes"]}
    assert config["volumes"][mounts["/app/data"]["source"]]["name"] == "goldgate_data"
    assert mounts["/app/goldgate.yaml"]["read_only"]
    # Compose prints a literal dollar sign doubled.
    assert service["environment"]["SLACK_URL"] == "json://a/b?c=$$d&e=#f"


@pytest.mark.parametrize("target", ["ui", "dagster-plus"])
def test_an_image_is_not_root_and_copies_no_secret(target):
    steps = instructions("installed") + instructions(target)
    assert dict(steps)["USER"] == "goldgate"
    copied = {path for word, rest in steps if word == "COPY" for path in rest.split()[:-1]}
    assert copied.isdisjoint({".", "./", "deploy", "deploy/goldgate.env", "data"})


def test_the_workflow_gives_a_fork_nothing_and_puts_no_text_into_a_script():
    workflow = YAML(typ="safe", pure=True).load(WORKFLOW)
    assert (workflow["on"], workflow["permissions"]) == ("pull_request", {"contents": "read"})
    [job] = workflow["jobs"].values()
    assert "if" not in job  # A skipped check counts as passed.
    assert [step for step in job["steps"] if "${{" in step.get("run", "")] == []
