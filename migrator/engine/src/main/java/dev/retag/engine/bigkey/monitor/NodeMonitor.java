package dev.retag.engine.bigkey.monitor;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.feed.Monitor;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.MonitorLine;
import dev.retag.engine.redis.wire.ServerError;
import dev.retag.engine.redis.wire.ServerNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** One node's MONITOR, shared out by key. It ends with its last reader, because it slows the node. */
final class NodeMonitor {
    /** Commands that can write a key of another database than their sender's. */
    private static final Set<String> CROSS_DATABASES = Set.of("COPY", "MOVE");

    private final Cluster cluster;
    private final Commands node;
    private final WritingCommands commands;
    private final Monitor monitor;

    /** By key and by marker. */
    private final Map<Key, WriteLog> logs = new ConcurrentHashMap<>();

    private final Map<WriteLog, Consumer<MonitorLine>> listeners = new ConcurrentHashMap<>();

    /** A line could not be parsed, and may have been a write. */
    private volatile boolean unreadable;

    NodeMonitor(Cluster cluster, ServerNode node) {
        this.cluster = cluster;
        this.node = cluster.on(node);
        this.commands = new WritingCommands(this.node);

        try {
            this.node.call(Command.of("COMMAND", "INFO", "PING"));
            this.monitor = Monitor.open(cluster, node, this::receive);
        } catch (ServerError e) {
            throw ShadowLost.forGood("MONITOR or COMMAND INFO is not allowed");
        }
    }

    WriteLog watch(Key key) {
        WriteLog log = new WriteLog(this, key);
        logs.put(key, log);
        logs.put(log.marker(), log);
        return log;
    }

    /** Shows the listener every command, on the connection's thread, until the log is closed. The log has no key. */
    WriteLog listen(Consumer<MonitorLine> listener) {
        WriteLog log = watch(Key.of("retag:" + UUID.randomUUID()));
        listeners.put(log, listener);
        return log;
    }

    void forget(WriteLog log) {
        logs.remove(log.key(), log);
        logs.remove(log.marker());
        listeners.remove(log);
        if (logs.isEmpty()) {
            monitor.close();
        }
    }

    private void receive(byte[] text) {
        MonitorLine line = MonitorLine.parse(text);
        if (line == null) {
            unreadable = true;
            return;
        }
        if (line.database() != cluster.access().database() && !CROSS_DATABASES.contains(line.command())) {
            return;
        }
        listeners.values().forEach(listener -> listener.accept(line));
        boolean ping = line.command().equals("PING");
        if (!ping && commands.isKnownNotToWrite(line.command())) {
            return;
        }
        List<WriteLog> offered = new ArrayList<>(0);
        for (int i = 1; i < line.size(); i++) {
            Key argument = line.argument(i);
            WriteLog log = logs.get(argument);
            if (log != null && ping == argument.equals(log.marker()) && !offered.contains(log)) {
                offered.add(log);
                log.offer(line, text.length);
            }
        }
    }

    boolean isOpen() {
        return monitor.isOpen() && !unreadable;
    }

    void confirm() {
        cluster.stop().check();
        if (!isOpen()) {
            throw ShadowLost.because("the MONITOR connection was lost");
        }
    }

    Commands node() {
        return node;
    }

    WritingCommands commands() {
        return commands;
    }

    Duration timeout() {
        return cluster.access().timeout();
    }
}
