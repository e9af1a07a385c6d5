package dev.retag.engine.check.layout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.engine.plan.Plans;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Replies;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LibraryFinderTest {
    private static final String SESSION = "{t}:sessions:33fdd1b6-b496-4b33-9f7d-df96679d32fe";

    /** For each name its type, and then the fields of a hash. */
    private final Map<Key, List<String>> keys = new LinkedHashMap<>();

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "asynq | asynq:{t}: | $pending list; $t:17 hash",
                "RQ | {t}:rq: | $queues set; $queue:default list; $job:17 hash",
                "Hangfire | {t}: | $queues set; $queue:default list; $job:17 hash; $job:17:state hash; $job:17:history list",
                "Laravel Horizon | {t}:horizon: | $recent_jobs zset; $17 hash",
                "Laravel's queue | {t}:queues:high | $ list; $:notify list; $:delayed zset"
            })
    void aLibraryThatCannotBeSplitOwnsItsKeysAndNotTheApplicationsBesideThem(String library, String unit, String own) {
        store(own.replace("$", unit));
        List<Key> names = List.copyOf(keys.keySet());
        store("{t}:order:17:head string");

        Libraries found = find();

        assertThat(found.units()).singleElement().hasToString(library + " at " + unit);
        assertThat(found.units().get(0).layout().split()).isEqualTo(Layout.Split.NEVER);
        assertThat(names).allSatisfy(name -> assertThat(found.ownerOf(name)).isPresent());
        assertThat(found.ownerOf(Key.of("{t}:order:17:head"))).isEmpty();

        String stem = unit.substring(0, unit.indexOf('}') + 1);
        assertThat(found.finding(Plans.of(stem + "<rest*> -> apart/<rest>"), false, false))
                .hasValueSatisfying(
                        finding -> assertThat(finding.examples().toString()).contains(library));
        assertThat(found.finding(Plans.of(stem + "<rest*> -> {together}<rest>"), false, false))
                .isEmpty();
    }

    @Test
    void namesThatOnlyResembleALibrarysAreNotTakenForIt() {
        store("{t}:order:17:meta hash; {t}:order:17:id string; {t}:id string; {t}:wait string; " + SESSION + " hash a");

        assertThat(find().units()).isEmpty();
    }

    @Test
    void theSameNamesAreALibrarysOnceTheirTypesAndFieldsFit() {
        store("{t}:mail:id string; {t}:mail:wait list; " + SESSION + " hash lastAccessedTime");

        assertThat(find().units()).map(Unit::toString).containsExactly("Spring Session at {t}:", "Bull at {t}:mail:");
    }

    @Test
    void aFewQueuesStandForAllThatDifferOnlyInTheirNumbers() {
        IntStream.range(0, 1000).forEach(n -> store("{t}:q:%d:meta hash; {t}:q:%<d:wait list".formatted(n)));

        Libraries found = find();

        assertThat(found.units()).hasSizeLessThan(1000);
        assertThat(found.ownerOf(Key.of("{t}:q:999:wait")).map(Unit::toString)).hasValue("BullMQ at {t}:q:999:");
    }

    private void store(String described) {
        for (String key : described.split("; ", -1)) {
            List<String> words = List.of(key.split(" ", -1));
            keys.put(Key.of(words.get(0)), words.subList(1, words.size()));
        }
    }

    private Libraries find() {
        LibraryFinder finder = new LibraryFinder();
        keys.keySet().forEach(finder::offer);
        return finder.confirm(commands -> commands.stream().map(this::answer).toList(), unit -> true, plain -> false);
    }

    private ServerReply answer(Command command) {
        List<String> key = keys.getOrDefault(Key.of(command.word(1)), List.of("none"));
        if (command.toString().equals("TYPE")) {
            return Replies.of(key.get(0));
        }
        return Replies.of(Collections.singletonList(key.contains(new String(command.word(2), UTF_8)) ? "1" : null));
    }
}
