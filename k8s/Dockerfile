# syntax=docker/dockerfile:1
# From the repository's root:  docker build -f k8s/Dockerfile -t tokengrid:0.2.1 .
# With your own model, add:    --build-context checkpoint=path/to/checkpoint

FROM scratch AS checkpoint
COPY tokengrid/model /

FROM nvcr.io/nvidia/tritonserver:26.08-py3 AS base
# The image's PYTHONPATH holds DALI's packages, which would come before those installed here.
ENV PIP_NO_CACHE_DIR=1 PYTHONPATH=
# On the image's own Python, which its Python backend is linked against. `serve` hands this
# environment to the steps. That backend wants numpy 1, to which the constraints keep.
RUN python3 -m venv --without-pip /opt/tokengrid
ENV PATH=/opt/tokengrid/bin:$PATH

# Tokengrid's extensions need a C compiler, which stays out of the final image.
FROM base AS build
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev python3-dev
RUN --mount=type=bind,target=/source \
    pip wheel --no-deps --wheel-dir /wheels /source

FROM base AS server
# The image has TensorRT's libraries, and lacks only their bindings, which must be of that version.
RUN pip --python /opt/tokengrid install "tensorrt-cu${CUDA_VERSION%%.*}-bindings==${TRT_VERSION%%+*}"
RUN --mount=type=bind,target=/source --mount=type=bind,from=build,source=/wheels,target=/wheels \
    pip --python /opt/tokengrid install --constraint /source/constraints.txt "$(echo /wheels/*.whl)[client]"

# Exporting needs PyTorch, which stays out of the final image.
FROM server AS export
RUN --mount=type=bind,target=/source --mount=type=bind,from=build,source=/wheels,target=/wheels \
    pip --python /opt/tokengrid install --constraint /source/constraints.txt "$(echo /wheels/*.whl)[export]"
RUN --mount=type=bind,from=checkpoint,target=/checkpoint \
    tokengrid export /checkpoint --target cpu --out /models/cpu && \
    tokengrid export /checkpoint --target tensorrt --out /models/tensorrt && \
    chmod -R a+rX /models

FROM server
COPY --from=export /models /models
USER 1000:1000
ENV HOME=/tmp
RUN --mount=type=bind,source=k8s/check_image.py,target=/check_image.py \
    tokengrid --version 2>&1 | grep -qx compiled && \
    python /check_image.py /opt/tritonserver/bin/tritonserver /models/cpu
EXPOSE 8000 8001 8002
ENTRYPOINT ["tokengrid"]
CMD ["serve", "--tritonserver=/opt/tritonserver/bin/tritonserver", "--repository=/models/cpu", "--host=0.0.0.0"]
