package dev.retag.it.lab;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** Which code may know of which. */
class ArchitectureIT {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages(
                    "dev.retag.client", "dev.retag.redis", "dev.retag.engine", "dev.retag.proxy", "dev.retag.cli");

    @Test
    void dependenciesPointFromTheCommandToTheEngineToTheClient() {
        noClasses()
                .that()
                .resideInAPackage("dev.retag.client..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.retag.engine..", "dev.retag.cli..")
                .check(PRODUCT);
        noClasses()
                .that()
                .resideInAPackage("dev.retag.engine..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.retag.cli..")
                .check(PRODUCT);
    }

    @Test
    void whatTheEngineAndTheProxyShareKnowsOnlyTheClient() {
        classes()
                .that()
                .resideInAPackage("dev.retag.redis..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "",
                        "java..",
                        "javax.crypto..",
                        "dev.retag.client..",
                        "dev.retag.redis..",
                        "org.jspecify..",
                        "com.grack.nanojson..")
                .check(PRODUCT);
    }

    @Test
    void theProxyKnowsNothingOfTheEngine() {
        noClasses()
                .that()
                .resideInAPackage("dev.retag.proxy..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.retag.engine..", "dev.retag.cli..", "org.redisson..")
                .check(PRODUCT);
    }

    @Test
    void theProxysLowerLayersKnowNothingOfThoseAbove() {
        expectLayers(
                "dev.retag.proxy",
                List.of(
                        "resp",
                        "route",
                        "io",
                        "upstream",
                        "net",
                        "script",
                        "jobs",
                        "metrics",
                        "observe",
                        "journal",
                        "exec",
                        "push",
                        "session",
                        "commands"));
    }

    @Test
    void onlyTheProxysSocketsKnowNettyAndItsLogicTakesItsTimeFromTheLoop() {
        noClasses()
                .that()
                .resideInAPackage("dev.retag.proxy..")
                .and()
                .resideOutsideOfPackage("dev.retag.proxy.net")
                .should()
                .dependOnClassesThat(JavaClass.Predicates.resideInAPackage("io.netty..")
                        .and(DescribedPredicate.not(JavaClass.Predicates.simpleName("SslContext"))))
                .check(PRODUCT);
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..proxy.route",
                        "..proxy.upstream",
                        "..proxy.exec",
                        "..proxy.push",
                        "..proxy.session",
                        "..proxy.commands")
                .should()
                .callMethod(System.class, "nanoTime")
                .check(PRODUCT);
    }

    @Test
    void noPackageHasOverTwentyFiveFiles() {
        assertThat(PRODUCT.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting())))
                .allSatisfy((name, files) -> assertThat(files).as(name).isLessThanOrEqualTo(25));
    }

    @Test
    void noTwoPackagesOfAModuleDependOnEachOther() {
        slices().matching("dev.retag.(*).(*)..").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void theEnginesLowerLayersKnowNothingOfThoseAbove() {
        expectLayers(
                "dev.retag.engine",
                List.of(
                        "redis.wire",
                        "redis.cluster",
                        "redis.feed",
                        "value",
                        "pace",
                        "plan",
                        "state",
                        "catalogue",
                        "keyspace",
                        "reconcile",
                        "bigkey",
                        "sync",
                        "switchover",
                        "storednames",
                        "survey",
                        "check",
                        "analyze",
                        "job",
                        "command"));
    }

    private static void expectLayers(String module, List<String> upwards) {
        for (int layer = 0; layer < upwards.size(); layer++) {
            String[] known = upwards.subList(0, layer + 1).stream()
                    .map(name -> module + "." + name + "..")
                    .toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAnyPackage(known)
                    .or()
                    .resideInAPackage("dev.retag.engine")
                    .should()
                    .dependOnClassesThat(JavaClass.Predicates.resideInAPackage(module + ".*..")
                            .and(JavaClass.Predicates.resideOutsideOfPackages(known)))
                    .check(PRODUCT);
        }
    }

    @Test
    void theDataPathTakesItsTimeFromTheClockThatItIsGiven() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..engine.keyspace..",
                        "..engine.bigkey..",
                        "..engine.reconcile..",
                        "..engine.sync..",
                        "..engine.switchover..")
                .should()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .check(PRODUCT);
    }

    @Test
    void onlyTheWirePackageTheConnectorsAndTheDemosApplicationSeeARedisLibrary() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "dev.retag.engine.redis.wire..",
                        "dev.retag.client.connector..",
                        "dev.retag.cli.demo..",
                        "dev.retag.proxy..")
                .and()
                .doNotHaveSimpleName("ProxyCommand")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.redisson..", "io.netty..", "redis.clients..", "io.lettuce..")
                .check(PRODUCT);
    }

    @Test
    void theClientLibraryNeedsOnlyAJsonParser() {
        classes()
                .that()
                .resideInAPackage("dev.retag.client..")
                .and()
                .resideOutsideOfPackage("dev.retag.client.connector..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("", "java..", "dev.retag.client..", "org.jspecify..", "com.grack.nanojson..")
                .check(PRODUCT);
    }

    @Test
    void everyPackageIsCheckedForNulls() {
        assertThat(PRODUCT.stream().map(JavaClass::getPackage).distinct())
                .filteredOn(each -> !each.getName().contains(".shaded."))
                .isNotEmpty()
                .allMatch(each -> each.isAnnotatedWith(NullMarked.class));
    }
}
