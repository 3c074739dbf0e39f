# Put the two secrets, and any other settings, in .env: see docs/deployment.md.
name: synthesis

x-synthesis: &synthesis
  build: .
  init: true
  restart: unless-stopped
  # Longer than SYNTHESIS_DRAIN_SECONDS, so that running jobs can end.
  stop_grace_period: 40s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false
  environment:
    SYNTHESIS_API_KEYS: ${SYNTHESIS_API_KEYS:?set it in .env, since without keys the service listens on loopback only}
    SYNTHESIS_DATABASE_URL: postgresql://synthesis:${POSTGRES_PASSWORD:?set it in .env}@postgres/synthesis
    SYNTHESIS_REDIS_URL: redis://redis:6379/0
    SYNTHESIS_WORKER_METRICS_ADDRESS: 0.0.0.0:9100
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_started

services:
  migrate:
    <<: *synthesis
    command: [migrate]
    restart: "no"
    healthcheck:
      disable: true
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *synthesis
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports:
      - ${API_ADDRESS:-127.0.0.1:8000}:8000

  worker:
    <<: *synthesis
    command: [worker]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import http.client, sys; c = http.client.HTTPConnection('127.0.0.1', 9100); c.request('GET', '/metrics'); sys.exit(c.getresponse().status != 200)

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: synthesis
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new volume answers on its socket and then stops.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, synthesis]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds only what may be lost, so nothing is written to disk.
    command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]

  ollama:
    profiles: [ollama]
    image: ollama/ollama:${OLLAMA_VERSION:-latest}
    restart: unless-stopped
    volumes:
      - ollama:/root/.ollama

volumes:
  postgres:
  ollama:
