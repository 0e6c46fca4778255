# One image for the Node examples. Each Skill chooses its server with `command`.
ARG BASE=node:24-slim
FROM ${BASE}
WORKDIR /skills
COPY package.json ./
RUN npm install --omit=dev --ignore-scripts --no-audit --no-fund
COPY serve.js ./
COPY loan-rate loan-rate
COPY weather weather
COPY mail mail
USER 1000
