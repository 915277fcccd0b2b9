# The HTTP server. docs/guide/install.md says how to build and run it.

FROM debian:12-slim AS build
WORKDIR /source
COPY . .
RUN ./dev package tarball
RUN mkdir /opt/footpath && tar -xf dist/footpath-*.tar.gz -C /opt/footpath --strip-components=1

FROM debian:12-slim
COPY --from=build /opt/footpath /opt/footpath
RUN useradd --uid 10001 --user-group footpath && install -d -o footpath -g footpath -m 750 /data
ENV PATH=/opt/footpath/bin:$PATH
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 7380
ENTRYPOINT ["footpath"]
# At this address, the server refuses to start without FOOTPATH_TOKEN.
CMD ["serve", "footpath.db", "--host", "0.0.0.0", "--port", "7380"]
