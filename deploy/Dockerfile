# Build from the root of the checkout. Only the paths named here are copied, so no secret or data
# can reach the image.
FROM python:3.11-slim AS installed
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY assets assets
COPY pipelines pipelines
COPY resources resources
COPY sandbox sandbox
ENV PIP_NO_CACHE_DIR=1
RUN python3 -m venv /opt/goldgate
RUN /opt/goldgate/bin/pip install -c constraints.txt .

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home goldgate
RUN install -d -o goldgate -m 750 /app/data
WORKDIR /app
ENV PATH=/opt/goldgate/bin:$PATH
ENV GOLDGATE_POLICY=/app/goldgate.yaml
# On the volume, so that all the containers that mount it share one request budget.
ENV GOLDGATE_BUDGET_DIR=/app/data/request_budget
ENV DAGSTER_DISABLE_TELEMETRY=1


# A code location for Dagster+, whose agent supplies the command.
FROM installed AS dagster-plus
RUN pip install -c /src/constraints.txt "dagster-cloud==$(python -c 'import dagster; print(dagster.__version__)')"
COPY --chown=goldgate goldgate.yaml ./
USER goldgate


# The UI and the daemon. compose.yaml mounts the policy, and decides who can reach the port.
FROM installed AS ui
USER goldgate
HEALTHCHECK --start-period=2m CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:3000/server_info')"]
CMD ["goldgate", "ui", "--host", "0.0.0.0", "--port", "3000"]
