# Build in the unpacked archive: docker build -f runbooks/Dockerfile -t retag:0.3.0 .
FROM eclipse-temurin:17-jre
COPY bin/retag /opt/retag/bin/retag
COPY lib/retag.jar /opt/retag/lib/retag.jar
ENV PATH=/opt/retag/bin:$PATH
USER 65532:65532
ENTRYPOINT ["retag"]
CMD ["--help"]
