# Any image with a POSIX shell, Node.js 24 and npm.
ARG BASE=node:24-slim

FROM ${BASE} AS build
WORKDIR /opt/skillgate
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY scripts/build*.js scripts/
COPY src src
# The modes let any user id read and run the files, whatever the umask of the checkout.
RUN npm run build \
 && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
 && rm -r src scripts tsconfig.json package-lock.json \
 && chmod -R a+rX .

FROM ${BASE}
COPY --from=build /opt/skillgate /opt/skillgate
RUN ln -s /opt/skillgate/dist/cli/main.js /usr/local/bin/skillgate
ENV NODE_ENV=production
# A number, because the kubelet cannot check runAsNonRoot against a name.
USER 65532:65532
ENTRYPOINT ["skillgate"]
CMD ["--help"]
