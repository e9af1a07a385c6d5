package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.run;
import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Waits;
import dev.retag.it.lab.Workload;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class VerifyIT {
    @AutoClose
    final Lab lab = Lab.open();

    @Test
    void eachKindOfDifferenceIsCountedAndNamedAndNoneIsRepaired() {
        lab.seed(20);
        lab.seedEveryType();
        long moving = run(lab).number("copied");
        lab.db().call("HSET", newName(1, "head"), "state", "opeN");
        lab.db().call("PERSIST", newName(2, "note"));
        lab.db().call("DEL", newName(3, "items"));
        lab.db().call("SET", newName(4, "ghost"), "x");
        lab.db().call("XACK", newName("s", "events"), "shipping", "1-0");
        long writes = lab.total("persistence", "rdb_changes_since_last_save");

        Outcome report = lab.attempt("verify", FAST).expectExit(4);

        assertThat(Stream.of("matched", "different", "missing", "extra").map(report::number))
                .containsExactly(moving - 4, 3L, 1L, 1L);
        assertThat(report.json().required("differences").valueStream().map(VerifyIT::describe))
                .containsExactly(
                        newName(1, "head") + " different value",
                        newName(2, "note") + " different deadline",
                        newName(3, "items") + " missing",
                        newName(4, "ghost") + " extra",
                        newName("s", "events") + " different value");
        assertThat(lab.total("persistence", "rdb_changes_since_last_save")).isEqualTo(writes);
    }

    @Test
    void withNoJobEqualValuesMatchWhateverTheirEncoding() {
        lab.db().call("SADD", oldName(1, "tags"), 1, 2, 3);
        lab.db().call("SADD", newName(1, "tags"), "x".repeat(100), 3, 2, 1);
        lab.db().call("SREM", newName(1, "tags"), "x".repeat(100));
        lab.db().call("HSET", oldName(1, "head"), "a", 1, "b", 2);
        lab.db().call("HSET", newName(1, "head"), "b", 2, "a", 1);
        assertThat(lab.retag("verify").number("matched")).isEqualTo(2);

        lab.db().call("SET", oldName(2, "note"), "only here");
        assertThat(lab.attempt("verify").expectExit(4).number("missing")).isOne();
        assertThat(lab.oracle().ownKeys()).isEmpty();
    }

    @Test
    void writesThatAFollowerIsCopyingRaiseNoAlarm() {
        lab.seed(50);
        lab.follow(FAST);
        Workload application = lab.workload();
        application.awaitRound();

        for (int i = 0; i < 2; i++) {
            assertThat(lab.retag("verify", FAST).number("matched")).isGreaterThanOrEqualTo(200);
        }
        application.stop();
    }

    @Test
    void keysThatExpireUnderItRaiseNoAlarm() {
        long now = System.currentTimeMillis();
        lab.db()
                .bulk(IntStream.range(0, 3000)
                        .boxed()
                        .flatMap(n -> Stream.of(oldName(n, "token"), newName(n, "token"))
                                .map(name -> command("SET", name, n, "PXAT", now + 500 + n))));

        Waits.until("every key to expire", () -> lab.retag("verify", FAST).number("matched") == 0);
        assertThat(lab.oracle().keys("*")).isEmpty();
    }

    private static String describe(JsonNode difference) {
        return Stream.of("new_name", "kind", "detail")
                .map(field -> difference.required(field).asText())
                .collect(Collectors.joining(" "))
                .strip();
    }
}
