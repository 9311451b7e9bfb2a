FROM python:3.12-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY pyproject.toml uv.lock README.md LICENSE ./
ENV UV_PROJECT_ENVIRONMENT=/opt/annoplatform UV_COMPILE_BYTECODE=1
RUN uv sync --frozen --no-default-groups --no-install-project
COPY annoplatform annoplatform
COPY tasks tasks
COPY templates templates
COPY static static
RUN uv sync --frozen --no-default-groups --no-editable

FROM python:3.12-slim
COPY --from=build /opt/annoplatform /opt/annoplatform
RUN useradd --system anno && install -d -o anno /data
USER anno
ENV PATH=/opt/annoplatform/bin:$PATH ANNO_DATA=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["annoplatform"]
CMD ["serve", "--host", "0.0.0.0"]
