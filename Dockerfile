FROM python:3.11-slim-bookworm AS build
ENV PIP_NO_CACHE_DIR=1 SYNTHESIS_JUDGES_DIR=/opt/judges
WORKDIR /source

# The dependencies come before the code, so that a change to the code does not install them again.
COPY pyproject.toml requirements.lock ./
RUN python -m venv --without-pip /opt/synthesis \
 && python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > dependencies.txt \
 && pip --python /opt/synthesis/bin/python install --constraint requirements.lock --requirement dependencies.txt

COPY . .
RUN pip --python /opt/synthesis/bin/python install --no-deps . \
 && /opt/synthesis/bin/synthesis prepare


FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --user-group --create-home synthesis \
 && install --directory --owner 10001 --group 10001 /data
COPY --from=build /opt/judges /opt/judges
COPY --from=build /opt/synthesis /opt/synthesis
ENV PATH=/opt/synthesis/bin:$PATH SYNTHESIS_JUDGES_DIR=/opt/judges SYNTHESIS_DATA_DIR=/data
USER 10001:10001
WORKDIR /data
# The build fails here if this user cannot run the judges or write to /data.
RUN synthesis doctor
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
  CMD ["python", "-c", "import http.client, sys; c = http.client.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["synthesis"]
# It refuses to start on this address without SYNTHESIS_API_KEYS.
CMD ["serve", "--host", "0.0.0.0"]
