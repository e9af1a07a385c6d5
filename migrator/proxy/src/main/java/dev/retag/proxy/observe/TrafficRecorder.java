package dev.retag.proxy.observe;

import dev.retag.client.names.Key;
import dev.retag.proxy.route.ScriptText;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.route.Treatment;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Tie;
import dev.retag.redis.traffic.KeyedOperation;
import dev.retag.redis.traffic.TrafficCounter;
import dev.retag.redis.traffic.TrafficProfile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

/** Counts what the clients of every loop send, so that a plan can be drafted from it. Thread-safe. */
public final class TrafficRecorder {
    /** Stands for the keys of a script that declares none with a tag, so that it is known to use some unseen. */
    private static final List<Key> UNSEEN = List.of(TrafficProfile.HASH);

    private static final int MAX_NAMED_COMMANDS = 8;

    private volatile TrafficCounter counter = new TrafficCounter();

    final CallSampler sampler = new CallSampler();

    TrafficCounter counter() {
        return counter;
    }

    void startAfresh() {
        counter = new TrafficCounter();
    }

    /** A command outside MULTI. */
    void onOperation(Statement statement, String host) {
        Key[] keys = statement.keys();
        countCommand(keys);
        if (keys.length < 2 && statement.treatment() != Treatment.SORT && !statement.buildsNames()) {
            return;
        }
        int calls = sampler.weigh(hash(0, statement));
        if (calls == 0) {
            return;
        }
        if (keys.length > 1 ? !statement.splitting().needsNoPlan() : statement.buildsNames()) {
            String title = statement.title();
            boolean tagged = keys.length > 1 || (keys.length == 1 && keys[0].tag() != null);
            counter.operation(
                    title,
                    tagged ? Arrays.asList(keys) : UNSEEN,
                    calls,
                    host,
                    () -> describe(
                            title, KeyedOperation.alone(tagged ? statement.uses() : unseen()), List.of(statement)));
        } else if (statement.treatment() == Treatment.SORT && statement.uses().size() > 1) {
            List<KeyUse> uses = statement.uses();
            counter.operation(
                    statement.title(),
                    uses.stream().map(KeyUse::key).toList(),
                    calls,
                    host,
                    () -> KeyedOperation.of(statement.title(), uses));
        }
    }

    /** The keys that a script has turned out to use across the tags of forgotten jobs, which take no findings. */
    void onBuiltNames(Statement statement, List<KeyUse> uses) {
        int calls = sampler.weigh(hash(uses.size(), statement));
        if (calls > 0) {
            counter.operation(
                    statement.title(),
                    uses.stream().map(KeyUse::key).toList(),
                    calls,
                    "",
                    () -> describe(statement.title(), KeyedOperation.alone(uses), List.of(statement)));
        }
    }

    void onTransaction(List<Key> watched, List<Statement> statements, String host) {
        int hash = watched.size();
        for (Statement statement : statements) {
            countCommand(statement.keys());
            hash = hash(hash, statement);
        }
        int calls = sampler.weigh(hash);
        if (calls > 0) {
            countTransaction(watched, statements, calls, host);
        }
    }

    private static int hash(int soFar, Statement statement) {
        ScriptText script = statement.script();
        String command = script != null
                ? script.sha()
                : statement.treatment() == Treatment.FUNCTION
                        ? statement.title()
                        : statement.spec().name();
        return CallSampler.hash(soFar, command, statement.keys());
    }

    private void countTransaction(List<Key> watched, List<Statement> statements, int calls, String host) {
        List<Key> keys = new ArrayList<>(watched);
        Set<String> titles = new LinkedHashSet<>();
        boolean buildsNames = false;
        for (Statement statement : statements) {
            Collections.addAll(keys, statement.keys());
            buildsNames |= statement.buildsNames();
            if (titles.size() < MAX_NAMED_COMMANDS) {
                titles.add(statement.title());
            }
        }
        if (keys.size() > 1 || (buildsNames && !keys.isEmpty())) {
            String title = (watched.isEmpty() ? "MULTI " : "WATCH MULTI ") + String.join(" ", titles);
            counter.operation(
                    title, keys, calls, host, () -> describe(title, operands(watched, statements), statements));
        }
    }

    private void countCommand(Key[] keys) {
        int weight = keys.length == 0 ? 0 : counter.sometimes();
        if (weight > 0) {
            counter.command(keys[ThreadLocalRandom.current().nextInt(keys.length)], weight);
        }
    }

    private static List<KeyUse> unseen() {
        return List.of(new KeyUse(UNSEEN.get(0), Tie.UNREADABLE, true));
    }

    private static List<KeyedOperation.Operand> operands(List<Key> watched, List<Statement> statements) {
        List<KeyedOperation.Operand> operands = new ArrayList<>(KeyedOperation.alone(
                watched.stream().map(key -> new KeyUse(key, Tie.WATCHED, false)).toList()));
        int place = 0;
        for (Statement statement : statements) {
            if (statement.keys().length > 0) {
                operands.addAll(KeyedOperation.inTransaction(statement.uses(), statement.splitting(), ++place));
            }
        }
        return operands;
    }

    private static KeyedOperation describe(
            String title, List<KeyedOperation.Operand> operands, List<Statement> statements) {
        List<ScriptText> scripts = statements.stream()
                .map(Statement::script)
                .filter(Objects::nonNull)
                .toList();
        String calls = scripts.stream()
                .flatMap(script -> Objects.requireNonNullElse(script.lua().commands(), Set.<String>of()).stream())
                .distinct()
                .limit(MAX_NAMED_COMMANDS)
                .collect(Collectors.joining(" "));
        return new KeyedOperation(
                title,
                operands,
                calls.toUpperCase(Locale.ROOT),
                scripts.isEmpty()
                        ? ""
                        : KeyedOperation.firstLineOf(scripts.get(0).source()),
                statements.stream().anyMatch(Statement::buildsNames));
    }
}
