FROM python:3.11-slim AS build
RUN python -m venv /opt/confidante
ENV PATH=/opt/confidante/bin:$PATH
WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .
# A host that cannot download gets an image that runs without the encoder.
RUN MODELS_DIR=/opt/confidante/models confidante models pull || true

FROM python:3.11-slim
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home confidante \
    && install -d -o confidante -g confidante -m 700 /data /journal /backups
COPY --from=build /opt/confidante /opt/confidante
ENV PATH=/opt/confidante/bin:$PATH PYTHONUNBUFFERED=1 MALLOC_ARENA_MAX=2 DATA_DIR=/data \
    MODELS_DIR=/opt/confidante/models
USER 10001
WORKDIR /home/confidante
VOLUME /data
EXPOSE 8000
CMD ["confidante", "serve", "--host", "0.0.0.0"]
