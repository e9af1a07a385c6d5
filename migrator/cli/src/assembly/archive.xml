<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>

  <files>
    <file>
      <source>src/main/sh/retag</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>target/retag.jar</source>
      <outputDirectory>lib</outputDirectory>
    </file>
    <file>
      <source>target/retag.bash</source>
      <outputDirectory>completion</outputDirectory>
    </file>
    <file>
      <source>target/_retag</source>
      <outputDirectory>completion</outputDirectory>
    </file>

    <!-- maven/ is a Maven repository that holds the client library. -->
    <file>
      <source>../../pom.xml</source>
      <outputDirectory>maven/dev/retag/retag/${project.version}</outputDirectory>
      <destName>retag-${project.version}.pom</destName>
    </file>
    <file>
      <source>../client/target/published-pom.xml</source>
      <outputDirectory>maven/dev/retag/retag-client/${project.version}</outputDirectory>
      <destName>retag-client-${project.version}.pom</destName>
    </file>
  </files>

  <fileSets>
    <fileSet>
      <directory>../client/target</directory>
      <outputDirectory>maven/dev/retag/retag-client/${project.version}</outputDirectory>
      <includes>
        <include>retag-client-${project.version}.jar</include>
        <include>retag-client-${project.version}-sources.jar</include>
        <include>retag-client-${project.version}-javadoc.jar</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>../..</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>README.md</include>
        <include>CHANGELOG.md</include>
        <include>docs/**</include>
        <include>plans/**</include>
        <include>runbooks/**</include>
        <include>migrator/client/examples/**</include>
      </includes>
      <excludes>
        <exclude>**/node_modules/**</exclude>
      </excludes>
    </fileSet>
  </fileSets>
</assembly>
