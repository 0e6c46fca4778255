# Skillgate's own image, which is Debian by default and whose entry point is `skillgate`.
ARG BASE=skillgate:0.1.0
FROM ${BASE}
USER 0
RUN apt-get update && apt-get install -y --no-install-recommends python3 && rm -rf /var/lib/apt/lists/*
COPY fit_line.py /skill/
USER 65532:65532
CMD ["run", "--exec", "--", "python3", "/skill/fit_line.py"]
