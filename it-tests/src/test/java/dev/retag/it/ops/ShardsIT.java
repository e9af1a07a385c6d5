package dev.retag.it.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Waits;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ShardsIT {
    private static final int KEYS = 6000;
    private static final int RATE = 60;

    @AutoClose
    final Lab lab = Lab.open();

    @Test
    void threeProcessesShareOneRateAndOneStatusAndOutliveAKill() {
        lab.plan("""
                job: tenants
                rules:
                  - from: "{tenant:<t>}:order:<id>"
                    to: "{tenant:<t>:order:<id>}"
                """);
        lab.db()
                .bulk(IntStream.range(0, KEYS)
                        .mapToObj(n -> Db.command("SET", "{tenant:" + n % 40 + "}:order:" + n, n)));
        var before = lab.oracle().contents();
        List<Spawned> shards = IntStream.range(0, 3).mapToObj(this::shard).toList();
        shards.get(0).until("every shard to copy", () -> {
            Waits.pause(200);
            return lab.retag("status").json().get("runners").findValuesAsText("limit").stream()
                            .filter(limit -> limit.contains(" " + RATE / 3 + " keys/s"))
                            .count()
                    == 3;
        });

        long began = System.nanoTime();
        long first = keys();
        shards.get(0).until("more copies", () -> keys() > first + 3 * RATE);
        // Unshared, it would be three times the limit. A slow machine only lowers it.
        assertThat((keys() - first) / ((System.nanoTime() - began) / 1e9)).isLessThan(RATE * 1.6);

        shards.get(1).kill();
        Spawned replacement = shard(1);
        lab.retag("throttle", "--full-speed");
        shards.get(0).await().expectExit(0);
        shards.get(2).await().expectExit(0);
        replacement.await().expectExit(0);
        assertThat(lab.retag("status").text("phase")).isEqualTo("copied");
        assertThat(lab.retag("status").number("copied")).isEqualTo(KEYS);
        assertThat(lab.retag("migrate", "--writers-stopped", "--full-speed").number("copied"))
                .isZero();
        lab.oracle().expect(Oracle.renamed(before, key -> Key.of(key.toString().replace("}", "") + "}")));
    }

    @Test
    void aShardThatDoesNotExistIsRefused() {
        assertThat(lab.attempt("run", "--shard", "3/3").expectExit(2).err()).contains("the last is 2/3");
        assertThat(lab.attempt("run", "--shard", "3").expectExit(2).err()).contains("JOB_COMPLETION_INDEX");
        assertThat(lab.oracle().ownKeys()).isEmpty();
    }

    private Spawned shard(int index) {
        return lab.spawn("run", "--shard", index + "/3", "--keys-per-second", RATE);
    }

    private long keys() {
        Waits.pause(100);
        return lab.oracle().keys("{tenant:*:order:*}").size();
    }
}
