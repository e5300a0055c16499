# From the root of the checkout:
#   docker build -f deploy/Dockerfile -t plyprint:cpu .
#   docker build -f deploy/Dockerfile -t plyprint:cuda --build-arg DEVICE=cuda .
ARG DEVICE=cpu

FROM python:3.11-slim-bookworm AS base
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
RUN apt-get update \
    && apt-get install -y --no-install-recommends stockfish \
    && rm -rf /var/lib/apt/lists/*

FROM base AS cpu
RUN pip install torch==2.13.0 --index-url https://download.pytorch.org/whl/cpu

# PyPI's build brings the CUDA libraries. The driver comes from the host, through the NVIDIA Container Toolkit.
FROM base AS cuda
RUN pip install torch==2.13.0

FROM ${DEVICE}
RUN --mount=type=bind,target=/source,rw pip install /source \
    && useradd --uid 10001 plyprint
USER 10001
# Redis holds all state, so the root file system can be read-only. Caches go to /tmp.
ENV HOME=/tmp PLYPRINT_HOST=0.0.0.0 PLYPRINT_METRICS_HOST=0.0.0.0 PLYPRINT_LOG_FORMAT=json
EXPOSE 8765 9100
ENTRYPOINT ["plyprint"]
CMD ["--help"]
