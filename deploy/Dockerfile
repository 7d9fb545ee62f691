# One image for web, worker, beat and every command. Build it from the repository's root.
FROM python:3.11-slim AS build
RUN python -m venv /opt/claimboard
COPY requirements.txt /source/
RUN /opt/claimboard/bin/pip install --no-cache-dir --no-deps -r /source/requirements.txt
COPY . /source
RUN /opt/claimboard/bin/pip install --no-cache-dir --no-deps /source

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home claimboard
COPY --from=build /opt/claimboard /opt/claimboard
USER 10001
WORKDIR /home/claimboard
ENV PATH=/opt/claimboard/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    CLAIMBOARD_DATA_DIR=/home/claimboard/data \
    CLAIMBOARD_WEB_BIND=0.0.0.0:8000 \
    CLAIMBOARD_PRODUCTION=true
EXPOSE 8000
CMD ["claimboard", "web"]
