<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.retag</groupId>
    <artifactId>retag</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>retag-engine</artifactId>
  <description>Plans, copies, verifies and switches keys.</description>

  <dependencies>
    <dependency>
      <groupId>dev.retag</groupId>
      <artifactId>retag-client</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.redisson</groupId>
      <artifactId>redisson</artifactId>
      <exclusions>
        <exclusion><groupId>net.bytebuddy</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>io.reactivex.rxjava3</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>io.projectreactor</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.esotericsoftware</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.jodd</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.yaml</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>javax.cache</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.github.resilience4j</groupId>
      <artifactId>resilience4j-ratelimiter</artifactId>
      <version>2.4.0</version>
    </dependency>
    <dependency>
      <groupId>io.github.resilience4j</groupId>
      <artifactId>resilience4j-retry</artifactId>
      <version>2.4.0</version>
    </dependency>
    <dependency>
      <groupId>org.snakeyaml</groupId>
      <artifactId>snakeyaml-engine</artifactId>
      <version>3.2</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
  </dependencies>
</project>
