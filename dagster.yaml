# For `dg dev` in a checkout. `goldgate ui` uses pipelines/goldgate/orchestration/dagster.yaml.

telemetry:
  enabled: false

# No sign-up dialog, and no line on the terminal for every step. The UI still has every event.
nux:
  enabled: false
python_logs:
  python_log_level: WARNING

# Fails a run that outlasts its job's limit, as one whose process has died will.
run_monitoring:
  enabled: true
  free_slots_after_run_end_seconds: 60

# Goldgate's jobs are safe side by side. More than a few only compete for the request budget.
concurrency:
  runs:
    max_concurrent_runs: 3

retention:
  sensor:
    purge_after_days: 7

# Where `goldgate run` keeps its history too, with the default data_dir.
storage:
  sqlite:
    base_dir: data/dagster
