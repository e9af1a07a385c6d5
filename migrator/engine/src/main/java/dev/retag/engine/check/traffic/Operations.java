package dev.retag.engine.check.traffic;

import dev.retag.client.names.Key;
import dev.retag.engine.check.traffic.KeyGroup.Kind;
import dev.retag.engine.redis.cluster.OwnKeys;
import dev.retag.engine.redis.wire.MonitorLine;
import dev.retag.redis.CommandSpec;
import dev.retag.redis.CommandTable;
import dev.retag.redis.lua.LuaScript;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Splitting;
import dev.retag.redis.split.Tie;
import dev.retag.redis.traffic.KeyedOperation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Puts one server's MONITOR lines back together into commands, transactions and scripts. */
final class Operations {
    private static final int MAX_OPEN_CLIENTS = 50_000;
    private static final int MAX_QUEUED = 100_000;
    private static final int MAX_NAMED_COMMANDS = 8;
    private static final int LONGEST_FUNCTION_NAME = 64;

    private final CommandTable table;
    private final int database;
    private final ConnectionNames connections;
    private final Traffic.Ignored ignored;
    private final Consumer<KeyGroup> out;
    private final Map<String, Client> clients = new LinkedHashMap<>();
    private final Set<String> runners = new HashSet<>();
    private final ScriptTexts texts;
    private @Nullable Operation script;

    /** The line that started the script, unless the watch began after it. */
    private @Nullable MonitorLine scriptCall;

    /** Whether the current line, or the call of the current script, came through a proxy that maps its names. */
    private boolean mapped;

    /** A connection between WATCH or MULTI and its EXEC. */
    private static final class Client {
        final Set<Key> watched = new LinkedHashSet<>();
        final List<Operation> queued = new ArrayList<>();
        boolean inMulti;
    }

    private static final class Operation {
        final Kind kind;
        final String name;
        final Set<Key> keys = new LinkedHashSet<>();
        final Set<KeyedOperation.Operand> operands = new LinkedHashSet<>();
        final Set<Key> undeclared = new LinkedHashSet<>();
        final Set<String> calls = new LinkedHashSet<>();
        int commands;
        boolean movesPayloads;
        Splitting splitting = Splitting.NEVER;
        String firstLine = "";
        boolean hidesKeys;

        /** Whether it is a script in which a proxy can map names. */
        boolean mappable = true;

        /** Whether it came through one of the job's proxies. */
        boolean proxied;

        Operation(Kind kind, String name) {
            this.kind = kind;
            this.name = name;
        }

        void add(String command, List<KeyUse> used) {
            for (KeyUse use : used) {
                if (keys.add(use.key()) || kind == Kind.COMMAND || commands == 0) {
                    operands.add(new KeyedOperation.Operand(use, 0));
                }
            }
            commands += used.isEmpty() ? 0 : 1;
            movesPayloads |= command.equals("DUMP") || command.equals("RESTORE");
        }

        String callsText() {
            return calls.stream().limit(MAX_NAMED_COMMANDS).collect(Collectors.joining(" "));
        }

        /** What a running job and the gate's clients send. */
        boolean isRetags() {
            return movesPayloads || keys.stream().anyMatch(OwnKeys::isOwn);
        }
    }

    Operations(
            CommandTable table,
            int database,
            ConnectionNames connections,
            Traffic.Ignored ignored,
            Consumer<KeyGroup> out) {
        this.table = table;
        this.texts = new ScriptTexts(table);
        this.database = database;
        this.connections = connections;
        this.ignored = ignored;
        this.out = out;
    }

    void accept(MonitorLine line) {
        if (line.isFromScript()) {
            called(line);
            return;
        }
        endScript();
        connections.learn(line);
        if (line.command().equals("SCRIPT") && line.word(1).equals("LOAD") && line.size() > 2) {
            var unused = texts.learn(line.argument(2).bytes());
        }
        String connection = connections.nameOf(line.client());
        mapped = ignored.mapped().test(connection);
        if (line.database() != database || ConnectionNames.isRetag(connection)) {
            scriptCall = line;
            return;
        }
        if (ignored.connection().test(connection)) {
            // A proxy judges its own traffic, but cannot see which keys a function goes on to use.
            scriptCall = line;
            if (line.command().startsWith("FCALL")) {
                beginFunction(line).proxied = true;
            }
            return;
        }
        switch (line.command()) {
            case "WATCH" -> watch(line);
            case "MULTI" -> begin(open(line.client()));
            case "EXEC" -> commit(line.client(), clients.remove(line.client()));
            case "UNWATCH" -> clients.computeIfPresent(line.client(), (id, open) -> open.inMulti ? open : null);
            case "DISCARD", "RESET" -> abandon(clients.remove(line.client()));
            case "EVAL", "EVAL_RO" ->
                beginScript(line, texts.learn(firstArgument(line).bytes()));
            case "EVALSHA", "EVALSHA_RO" ->
                beginScript(line, ScriptTexts.shortened(firstArgument(line).toString()));
            case "FCALL", "FCALL_RO" -> beginFunction(line);
            default -> plain(line);
        }
    }

    private void called(MonitorLine line) {
        if (script == null && scriptCall != null) {
            return; // an ignored connection's
        }
        if (script == null) {
            script = new Operation(Kind.SCRIPT, "a script");
        }
        // Only a proxy that runs the script can tell whether a write to an undeclared key could be put off.
        List<KeyUse> used = tied(Tie.UNKNOWN, table.keysOf(line));
        Operation running = script;
        used.stream()
                .map(KeyUse::key)
                .filter(key -> !running.keys.contains(key))
                .forEach(running.undeclared::add);
        running.add(line.command(), used);
        running.calls.add(line.command());
        if (!running.proxied) {
            pattern(line);
        }
    }

    private void pattern(MonitorLine line) {
        int at = line.command().equals("KEYS") ? 1 : line.size();
        for (int option = 2; line.command().equals("SCAN") && option < line.size(); option += 2) {
            at = line.word(option).equals("MATCH") ? option + 1 : at;
        }
        if (at >= line.size() || mapped) {
            return;
        }
        Key pattern = line.argument(at);
        if (at == 1 || connections.areListed() || !ignored.scan().test(pattern)) {
            out.accept(new KeyGroup(Kind.PATTERN, line.command(), List.of(pattern), 0, ""));
        }
    }

    /** Of a running job's commands, only EXISTS names several keys with nothing to tell it by but its connection. */
    private void plain(MonitorLine line) {
        pattern(line);
        Operation command = new Operation(Kind.COMMAND, line.command());
        describe(command, line, null);
        if (command.movesPayloads && runners.size() < MAX_OPEN_CLIENTS) {
            runners.add(line.client());
        }
        if (!line.command().equals("EXISTS") || !runners.contains(line.client())) {
            ran(line.client(), command);
        }
    }

    /** The observation is over. A body appears only at its EXEC, so one without it was cut off. */
    void end() {
        endScript();
        clients.values().forEach(this::abandon);
        clients.clear();
    }

    private Client open(String id) {
        if (clients.size() >= MAX_OPEN_CLIENTS && !clients.containsKey(id)) {
            abandon(clients.remove(clients.keySet().iterator().next()));
        }
        return clients.computeIfAbsent(id, unused -> new Client());
    }

    private void watch(MonitorLine line) {
        Set<Key> watched = open(line.client()).watched;
        if (watched.size() < MAX_QUEUED) {
            watched.addAll(table.keysOf(line));
        }
    }

    private void begin(Client client) {
        abandon(client);
        client.inMulti = true;
    }

    /** No EXEC came: the connection closed, and whatever followed was another's that got the same port. */
    private void abandon(@Nullable Client client) {
        if (client != null) {
            client.queued.forEach(queued -> emit("", queued));
            client.queued.clear();
        }
    }

    /** Watched keys belong to the transaction: WATCH and EXEC must reach the same node. */
    private void commit(String id, @Nullable Client client) {
        if (client == null) {
            return;
        }
        List<String> names = client.queued.stream()
                .map(queued -> queued.name)
                .distinct()
                .limit(MAX_NAMED_COMMANDS)
                .toList();
        String opening = client.watched.isEmpty() ? "MULTI " : "WATCH MULTI ";
        Operation whole = new Operation(Kind.TRANSACTION, (opening + String.join(" ", names)).strip());
        whole.keys.addAll(client.watched);
        whole.operands.addAll(KeyedOperation.alone(tied(Tie.WATCHED, client.watched)));
        int place = 0;
        for (Operation queued : client.queued) {
            List<KeyUse> uses =
                    queued.operands.stream().map(KeyedOperation.Operand::use).toList();
            whole.operands.addAll(KeyedOperation.inTransaction(uses, queued.splitting, ++place));
            whole.firstLine = whole.firstLine.isEmpty() ? queued.firstLine : whole.firstLine;
            whole.keys.addAll(queued.keys);
            whole.calls.addAll(queued.calls);
            whole.commands += queued.commands;
            whole.movesPayloads |= queued.movesPayloads;
        }
        client.queued.clear();
        emit(id, whole);
    }

    private void beginScript(MonitorLine line, String shortSha) {
        ScriptTexts.Text text = texts.find(shortSha);
        Operation call = beginCall(line, "EVALSHA " + shortSha, text == null ? null : text.script());
        // One whose text was not shown counts as mappable. A proxy reports it when it gets the text.
        call.mappable = mapped || text == null || !text.script().escapes();
        call.hidesKeys = text != null && !text.script().isPlain();
        call.firstLine = text == null ? "" : text.firstLine();
    }

    private Operation beginFunction(MonitorLine line) {
        String name = firstArgument(line).toString();
        Operation call =
                beginCall(line, "FCALL " + name.substring(0, Math.min(LONGEST_FUNCTION_NAME, name.length())), null);
        call.mappable = false;
        return call;
    }

    private Operation beginCall(MonitorLine line, String name, @Nullable LuaScript text) {
        Operation call = new Operation(Kind.SCRIPT, name);
        describe(call, line, text);
        script = call;
        scriptCall = line;
        return call;
    }

    /** Notes the keys that a command declares, and how it uses them. */
    private void describe(Operation operation, MonitorLine line, @Nullable LuaScript text) {
        CommandSpec spec = table.find(line);
        if (spec == null || spec.name().endsWith("subscribe")) {
            return;
        }
        operation.splitting = Splitting.of(spec, line);
        boolean unread = operation.splitting == Splitting.SCRIPT && text == null;
        operation.add(line.command(), unread ? tied(Tie.UNKNOWN, table.keysOf(line)) : KeyUse.of(spec, line, text));
    }

    private static List<KeyUse> tied(Tie tie, Collection<Key> keys) {
        return keys.stream().map(key -> new KeyUse(key, tie, true)).toList();
    }

    private void endScript() {
        if (script != null && !script.mappable && !script.undeclared.isEmpty()) {
            out.accept(new KeyGroup(Kind.UNMAPPED, script.name, List.copyOf(script.undeclared), 0, script.callsText()));
        }
        if (script != null && !script.proxied) {
            if (scriptCall != null && !mapped && !script.undeclared.isEmpty() && !script.isRetags()) {
                built(script, scriptCall);
            }
            ran(scriptCall == null ? "" : scriptCall.client(), script);
        }
        script = null;
        scriptCall = null;
    }

    /** A whole name among the arguments comes from the application, which can map it as it does any other. */
    private void built(Operation ended, MonitorLine call) {
        IntStream.range(2, call.size()).mapToObj(call::argument).forEach(ended.undeclared::remove);
        if (!ended.undeclared.isEmpty()) {
            out.accept(new KeyGroup(Kind.BUILT, ended.name, List.copyOf(ended.undeclared), 0, ended.callsText()));
        }
    }

    private void ran(String id, Operation operation) {
        Client client = clients.get(id);
        if (client == null || !client.inMulti) {
            emit(id, operation);
            return;
        }
        client.queued.add(operation);
        if (client.queued.size() >= MAX_QUEUED) {
            commit(id, client);
        }
    }

    private void emit(String address, Operation operation) {
        if (!operation.keys.isEmpty() && !operation.isRetags()) {
            KeyedOperation keyed = new KeyedOperation(
                    operation.name,
                    List.copyOf(operation.operands),
                    operation.callsText(),
                    operation.firstLine,
                    operation.hidesKeys);
            out.accept(new KeyGroup(operation.kind, keyed, operation.commands, ConnectionNames.hostOf(address)));
        }
    }

    private static Key firstArgument(MonitorLine line) {
        return line.size() > 1 ? line.argument(1) : Key.of("");
    }
}
