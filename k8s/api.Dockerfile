# syntax=docker/dockerfile:1
# The API and the back-fill: readers and OCR, with neither Triton nor PyTorch.
# From the repository's root:  docker build -f k8s/api.Dockerfile -t tokengrid-api:0.2.1 .
# With a mirror of the hub:    --build-arg HUB=https://hub.example.com

# The full image has the C compiler that builds Tokengrid's extensions.
FROM python:3.11-bookworm AS build
ENV PIP_NO_CACHE_DIR=1
RUN python3 -m venv --without-pip /opt/tokengrid
RUN --mount=type=bind,target=/source \
    pip wheel --no-deps --wheel-dir /wheels /source
RUN --mount=type=bind,target=/source \
    pip --python /opt/tokengrid install --constraint /source/constraints.txt "$(echo /wheels/*.whl)[api,client,ocr,s3]"
ARG HUB=https://huggingface.co
RUN /opt/tokengrid/bin/tokengrid download-ocr --hub "$HUB" --to /opt/tokengrid/ocr && \
    chmod -R a+rX /opt/tokengrid/ocr

FROM python:3.11-slim-bookworm
COPY --from=build /opt/tokengrid /opt/tokengrid
COPY LICENSE NOTICE /usr/share/doc/tokengrid/
USER 1000:1000
ENV HOME=/tmp PATH=/opt/tokengrid/bin:$PATH TOKENGRID_OCR_MODELS=/opt/tokengrid/ocr
RUN --mount=type=bind,source=k8s/check_api_image.py,target=/check_api_image.py \
    tokengrid --version 2>&1 | grep -qx compiled && \
    python /check_api_image.py
EXPOSE 8080
ENTRYPOINT ["tokengrid"]
CMD ["api", "--host=0.0.0.0"]
