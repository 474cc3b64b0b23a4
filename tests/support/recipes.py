"""Follows the recipes in deploy/ on a stand-in for a machine: a folder that plays its `/`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
WORKFLOW = DEPLOY / "github" / "regression-gate.yml"

_MOVED = re.compile(r"(?<![\w./])/(?:app|etc|opt|src|usr/local|var)\b")
# Users and services belong to the real machine, which the tests leave alone.
_NEEDS_ROOT = re.compile(r"^(useradd|systemctl) .*|^runuser -u goldgate -- | -[og] goldgate", re.M)
_FOR_PIP = ("PIP_", "SSL_", "REQUESTS_", "HTTPS_PROXY", "NO_PROXY")


def instructions(stage):
    """One stage of the Dockerfile, as pairs such as ("USER", "goldgate")."""
    text = (DEPLOY / "Dockerfile").read_text()
    [body] = re.findall(rf"^FROM \S+ AS {stage}\n(.*?)(?=^FROM|\Z)", text, re.DOTALL | re.M)
    return re.findall(r"^([A-Z]+) (.*)", body, re.M)


def guide_commands(heading):
    """The first block of commands in that section of the guide."""
    section = (ROOT / "docs" / "guides" / "deploy.md").read_text().split(f"\n## {heading}\n")[1]
    return re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]


class Machine:
    """Its processes inherit only the settings that pip needs to reach a package index."""

    def __init__(self, root):
        self.root = self.folder = root
        for folder in ("/etc/systemd/system", "/usr/local/bin", "/home"):
            self.path(folder).mkdir(parents=True)
        self.path("/usr/local/bin/python3").symlink_to(Path(sys.executable).resolve())
        self.environment = {
            **{name: value for name, value in os.environ.items() if name.startswith(_FOR_PIP)},
            "PATH": f"{self.path('/usr/local/bin')}:{os.defpath}",
            "HOME": str(self.path("/home")),
            "XDG_CONFIG_HOME": os.environ.get("XDG_CONFIG_HOME", str(Path.home() / ".config")),
            "DAGSTER_DISABLE_TELEMETRY": "1",
        }

    def path(self, absolute):
        return self.root / absolute.lstrip("/")

    def moved(self, text):
        return _MOVED.sub(lambda found: f"{self.root}{found[0]}", text)

    def put(self, file, folder):
        """Copies a file there, with the paths in it moved."""
        self.path(folder).mkdir(parents=True, exist_ok=True)
        copy = Path(shutil.copy(file, self.path(folder)))
        copy.write_text(self.moved(file.read_text()))
        return copy

    def shell(self, script, folder=None, exit_code=0, **environment):
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", self.moved(_NEEDS_ROOT.sub("", script))],
            cwd=folder or self.folder,
            env=self.environment | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert exit_code in (None, done.returncode), done.stdout
        return done

    def build(self, stage, context):
        """Carries out a stage of the Dockerfile."""
        for word, rest in instructions(stage):
            match word:
                case "WORKDIR":
                    self.folder = self.path(rest)
                    self.folder.mkdir(exist_ok=True)
                case "COPY":
                    *sources, target = (w for w in rest.split() if not w.startswith("--"))
                    subprocess.run(
                        ["cp", "-r", *sources, self.folder / target], cwd=context, check=True
                    )
                case "ENV":
                    name, value = rest.split("=")
                    self.environment[name] = self.shell(f"printf %s {value}").stdout
                case "RUN":
                    self.shell(rest)
                case _:
                    assert word in {"USER", "HEALTHCHECK", "CMD"}
