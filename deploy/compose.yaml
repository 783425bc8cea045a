# In this folder:
#   mkdir diary && docker compose run --rm watchbook init /diary
#   docker compose up -d
services:
  watchbook:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    init: true
    restart: unless-stopped
    stop_grace_period: 1m
    volumes:
      - ./diary:/diary
    # For a USB camera:
    # devices: ["/dev/video0"]
    healthcheck:
      test: ["CMD", "watchbook", "status", "--check"]
      interval: 5m
      timeout: 1m
      start_period: 2m
