ARG BASE=python:3.12-slim
FROM ${BASE}
COPY pyproject.toml README.md LICENSE /source/
COPY app /source/app
COPY templates /source/templates
COPY models /source/models
RUN python3 -m venv /opt/fewdims \
    && /opt/fewdims/bin/pip install --no-cache-dir /source \
    && rm -rf /source \
    && useradd --uid 10001 fewdims
ENV PATH=/opt/fewdims/bin:$PATH FEWDIMS_HOST=0.0.0.0 FEWDIMS_PORT=8000
USER 10001
EXPOSE 8000
HEALTHCHECK CMD python -c "import urllib.request as r; r.urlopen('http://127.0.0.1:$FEWDIMS_PORT/healthz', timeout=5)"
CMD ["fewdims", "serve"]
