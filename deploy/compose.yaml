name: goldgate

services:
  goldgate:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      target: ui
    env_file: goldgate.env
    ports:
      # Dagster's UI has no login, and whoever reaches it can launch jobs. Keep this address.
      - 127.0.0.1:3000:3000
    volumes:
      - data:/app/data
      - type: bind
        source: ../goldgate.yaml
        target: /app/goldgate.yaml
        read_only: true
        bind:
          create_host_path: false
    init: true
    restart: unless-stopped
    stop_grace_period: 2m
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
