"""PostgreSQL, Redis and SeaweedFS on loopback. Each yields the variables that lead to it."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

HOST = "127.0.0.1"
BUCKET = "goldgate"
PROGRAMS = ("initdb", "postgres", "pg_isready", "redis-server", "weed")

Variables = dict[str, str]


@contextmanager
def running(
    command: Sequence[object], log: Path, **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """Leaving the block kills the process and its children."""
    with log.open("ab") as output:
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_for(what: str, is_ready: Callable[[], object], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not is_ready():
        if time.monotonic() > deadline:
            raise SystemExit(f"Gave up waiting for {what}.")
        time.sleep(0.2)


@contextmanager
def postgres(folder: Path) -> Iterator[Variables]:
    [port], data, password = _free_ports(1), folder / "postgres", secrets.token_hex()
    data.mkdir()
    (folder / "password").write_text(password)
    owner: dict[str, Any] = {"cwd": data}
    if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
        folder.chmod(0o711)
        shutil.chown(data, "nobody")
        owner["user"] = "nobody"
    login = ["-U", "dagster", "-A", "scram-sha-256", "--pwfile", str(folder / "password")]
    subprocess.run(["initdb", "-D", data, *login], check=True, stdout=subprocess.DEVNULL, **owner)
    command = ["postgres", "-D", data, "-h", HOST, "-p", port, "-k", ""]
    with running(command, folder / "postgres.log", **owner) as server:
        try:
            ready = ["pg_isready", "-q", "-h", HOST, "-p", str(port)]
            wait_for("PostgreSQL", lambda: subprocess.call(ready) == 0)
            yield {
                "PGHOST": HOST,
                "PGPORT": str(port),
                "PGDATABASE": "postgres",
                "PGUSER": "dagster",
                "PGPASSWORD": password,
            }
        finally:
            server.send_signal(signal.SIGINT)  # Its children leave its process group.
            server.wait()


@contextmanager
def redis(folder: Path) -> Iterator[Variables]:
    [port], password = _free_ports(1), secrets.token_hex()
    command = ["redis-server", "--bind", HOST, "--port", port, "--requirepass", password]
    with running(command, folder / "redis.log", cwd=folder):
        wait_for("Redis", lambda: _is_listening(port))
        url = f"redis://:{password}@{HOST}:{port}"
        yield {"GOLDGATE_REDIS_URL": f"{url}/0", "GOLDGATE_BROKER_URL": f"{url}/1"}


@contextmanager
def seaweedfs(folder: Path) -> Iterator[Variables]:
    data, key, secret = folder / "seaweedfs", "goldgate", secrets.token_hex()
    data.mkdir()
    identity = {"name": key, "credentials": [{"accessKey": key, "secretKey": secret}]}
    (data / "s3.json").write_text(json.dumps({"identities": [identity | {"actions": ["Admin"]}]}))
    parts = ("master", "volume", "filer", "s3")
    names = [f"{part}.{port}" for part in parts for port in ("port", "port.grpc")]
    ports = dict(zip(names, _free_ports(len(names)), strict=True))
    command = [
        *("weed", "server", f"-dir={data}", f"-ip={HOST}", f"-ip.bind={HOST}"),
        *("-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-volume.max=32"),
        *("-s3", f"-s3.ip.bind={HOST}", "-s3.config=s3.json", "-s3.port.iceberg=0"),
        *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    with running(command, folder / "seaweedfs.log", cwd=data):
        wait_for("SeaweedFS", lambda: _is_listening(ports["s3.port"]))
        master, filer = (
            f"-{part}={HOST}:{ports[f'{part}.port']}.{ports[f'{part}.port.grpc']}"
            for part in ("master", "filer")
        )
        create = f"s3.bucket.create -name {BUCKET}\n".encode()
        subprocess.run(
            ["weed", "shell", master, filer], input=create, check=True, capture_output=True
        )
        yield {
            "AWS_ENDPOINT_URL": f"http://{HOST}:{ports['s3.port']}",
            "AWS_ALLOW_HTTP": "true",
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": key,
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_EC2_METADATA_DISABLED": "true",
        }


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in held]


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
