# From the project's root:  docker build -f deploy/Dockerfile -t watchbook .
FROM python:3.11-slim

# Add hugo to build a Hugo site.
RUN apt-get update && apt-get install -y --no-install-recommends git rsync openssh-client \
    && rm -rf /var/lib/apt/lists/*

# Add "local" for the embedded models. With no NVIDIA GPU, avoid 3 GB of CUDA with
# --build-arg PIP_EXTRA_INDEX_URL=https://download.pytorch.org/whl/cpu
ARG EXTRAS=youtube
ARG PIP_EXTRA_INDEX_URL
COPY pyproject.toml README.md LICENSE /source/
COPY events /source/events
COPY publish /source/publish
COPY engine /source/engine
COPY notebooks /source/notebooks
COPY datasette /source/datasette
RUN pip install --no-cache-dir "/source[$EXTRAS]" && rm -rf /source

RUN useradd --create-home --uid 1000 --groups video watchbook && install -d -o watchbook /diary
USER watchbook
ENV WATCHBOOK_DIARY=/diary HF_HOME=/diary/cache/models
VOLUME /diary

HEALTHCHECK --interval=5m --timeout=1m --start-period=2m CMD ["watchbook", "status", "--check"]
ENTRYPOINT ["watchbook"]
CMD ["run"]
