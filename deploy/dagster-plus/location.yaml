# A code location for a Dagster+ Hybrid deployment with the Docker agent.
location_name: goldgate
code_source:
  module_name: goldgate.definitions
working_directory: /app
container_context:
  docker:
    # With no value here, each is taken from the agent's environment and never sent to Dagster+.
    env_vars:
      - LANGSMITH_ENDPOINT
      - LANGSMITH_API_KEY
    # Each run has a container of its own, and so do the sensors. All must see one data_dir.
    container_kwargs:
      volumes:
        - goldgate_data:/app/data
