package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.throughGate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Workload;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each row of the table of services in docs/access.md, on a local cluster whose user is denied that row's commands. */
@Execution(ExecutionMode.CONCURRENT)
class ManagedServicesIT {
    private static final Pattern COMMAND = Pattern.compile("`([A-Z -]+)`");

    @AutoClose
    final Lab lab = Lab.open();

    static Stream<Arguments> services() {
        List<String[]> rows = AccessPage.TEXT
                .substring(AccessPage.TEXT.indexOf("| Service |"))
                .lines()
                .takeWhile(line -> line.startsWith("|"))
                .skip(2)
                .map(line -> line.split("\\|", -1))
                .toList();
        assertThat(rows).hasSizeGreaterThanOrEqualTo(5);
        // Services that block the same commands share a run.
        Map<List<String>, String> byBlocked = new LinkedHashMap<>();
        for (String[] cells : rows) {
            List<String> blocked = COMMAND.matcher(cells[2])
                    .results()
                    .map(command -> command.group(1).toLowerCase(Locale.ROOT).replace(' ', '|'))
                    .toList();
            byBlocked.merge(
                    blocked,
                    cells[1].strip().replaceAll("\\[(.*?)]\\(.*?\\)", "$1"),
                    (one, other) -> one + "; " + other);
        }
        return byBlocked.entrySet().stream().map(row -> Arguments.of(row.getValue(), row.getKey()));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("services")
    void aLiveSplitLosesNothing(String service, List<String> blocked) {
        assumeTrue(Lab.isAtLeast(7, 0), "denying one subcommand needs Redis 7.0");
        // A server rejects a rule for a command that it lacks.
        String denied = blocked.stream()
                .filter(command -> lab.db()
                                .home(Orders.TAG)
                                .list("COMMAND", "INFO", command)
                                .get(0)
                        != null)
                .map(command -> "-" + command)
                .collect(Collectors.joining(" "));
        assertThat(denied).as(service).isNotEmpty();
        lab.seed(10);
        var before = lab.oracle().contents();
        lab.logInAs("retag", "pw", "~* &* +@all " + denied);

        lab.retag("plan", FAST);
        Operator.run(lab);
        Workload application = lab.gatedWorkload();
        application.awaitRound();
        lab.retag("migrate", throughGate());
        application.stop();

        application.expectUnder(Orders::newName);
        application.deleteKeys();
        lab.oracle().expectMoved(before);
    }

    @Test
    void aRequiredCommandThatTheServerLacksIsFoundByTheDryRunAndAnOptionalOneIsNot() {
        Lab bare = lab.own(Lab.open("--rename-command", "ASKING", "", "--rename-command", "RESTORE", ""));
        bare.seed(5);

        assertThat(bare.attempt("plan", FAST).expectExit(3).out())
                .contains("missing-right", "RESTORE on")
                .doesNotContain("ASKING");
    }

    @Test
    void aServerThatKeepsTimeFromScriptsIsFoundByTheDryRun() throws IOException {
        assumeTrue(Lab.isAtLeast(7, 0), "announced host names need Redis 7.0");
        lab.seed(5);
        lab.configure("cluster-node-timeout", 3000);
        Filters.keepTimeFromScripts(lab);

        assertThat(lab.attempt("plan", FAST).expectExit(3).out()).contains("missing-right", "TIME inside a script");
    }

    @Test
    void aHalfMigratedSlotIsNamedWithTheLongestWait() {
        lab.seed(20);
        Run[] analysis = new Run[1];

        lab.faults().moveSlot(Orders.TAG, () -> {
            analysis[0] = lab.start("analyze", FAST);
            analysis[0].until("the notice", () -> analysis[0].said().contains("slot 10956"));
        });

        assertThat(analysis[0].await().expectExit(0).err())
                .containsPattern("at most (600|5\\d\\d) s more.*is being migrated");
    }
}
