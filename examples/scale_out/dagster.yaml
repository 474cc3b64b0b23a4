# The Dagster instance of a deployment on several machines. See docs/guides/scale-out.md.

telemetry:
  enabled: false

storage:
  postgres:
    postgres_db:
      scheme: postgresql+psycopg2  # SQLAlchemy 2.1 would pick a driver that Dagster lacks.
      hostname: {env: PGHOST}
      port: {env: PGPORT}
      db_name: {env: PGDATABASE}
      username: {env: PGUSER}
      password: {env: PGPASSWORD}

run_monitoring:
  enabled: true
  free_slots_after_run_end_seconds: 60

concurrency:
  runs:
    max_concurrent_runs: 3

retention:
  sensor:
    purge_after_days: 7
