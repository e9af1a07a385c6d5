package dev.retag.it.lab;

import dev.retag.cli.local.Member;
import dev.retag.client.names.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisRedirectionException;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * The tests' own cluster client, on Jedis, so that it shares no fault with the product. A command goes to the owner of
 * its first Key argument, or else of its first argument, and is sent again through redirects and failovers.
 */
public final class Db implements Calls, AutoCloseable {
    private static final int PIPELINE = 2000;
    private static final Object[] ASKING = {"ASKING"};

    private final List<LabNode> nodes;
    private volatile LabNode[] owners;

    /** A reply, who gave it, and whether an earlier sending of the command may have run too. */
    record Delivery(LabNode node, Object reply, boolean repeated) {}

    Db(List<Member> members, int timeoutMs) {
        nodes = members.stream().map(member -> new LabNode(member, timeoutMs)).toList();
        refresh();
    }

    public static Object[] command(Object... words) {
        return words;
    }

    public static int slot(Object key) {
        return JedisClusterCRC16.getSlot(LabNode.encode(key));
    }

    public List<LabNode> nodes() {
        return nodes;
    }

    public LabNode node(int port) {
        return nodes.stream()
                .filter(node -> node.port() == port || node.announcedPort() == port)
                .findFirst()
                .orElseThrow();
    }

    /** The primaries as they are now, in slot order. */
    public List<LabNode> primaries() {
        refresh();
        return Stream.of(owners).distinct().toList();
    }

    /** The primary that owns this key now. */
    public LabNode home(Object key) {
        return owner(slot(key));
    }

    public LabNode owner(int slot) {
        refresh();
        return owners[slot];
    }

    @Override
    public Object call(Object... command) {
        return deliver(command).reply();
    }

    /** Runs many commands in pipelines, each key's in order, and returns their replies. */
    public List<Object> bulk(Stream<Object[]> commands) {
        List<Object> replies = new ArrayList<>();
        List<Object[]> batch = new ArrayList<>();
        commands.forEachOrdered(command -> {
            batch.add(command);
            if (batch.size() == PIPELINE) {
                replies.addAll(scatter(batch));
                batch.clear();
            }
        });
        replies.addAll(scatter(batch));
        return replies;
    }

    @Override
    public void close() {
        nodes.forEach(LabNode::close);
    }

    Delivery deliver(Object[] command) {
        long deadline = System.nanoTime() + Waits.PATIENCE.toNanos();
        int slot = slotOf(command);
        LabNode node = owners[slot];
        boolean asking = false;
        boolean repeated = false;
        while (true) {
            try {
                List<Object[]> sent = asking ? List.of(ASKING, command) : List.<Object[]>of(command);
                Object reply = node.sendOnce(sent).get(sent.size() - 1);
                if (reply instanceof JedisDataException error) {
                    throw error;
                }
                return new Delivery(node, reply, repeated);
            } catch (JedisException e) {
                if (!passes(e) || System.nanoTime() - deadline > 0) {
                    throw e;
                }
                repeated |= e instanceof JedisConnectionException;
                asking = e instanceof JedisAskDataException;
                if (!asking) {
                    Waits.pause(10);
                    refresh();
                }
                node = e instanceof JedisRedirectionException redirect
                        ? node(redirect.getTargetNode().getPort())
                        : owners[slot];
            }
        }
    }

    private static boolean passes(JedisException e) {
        return e instanceof JedisConnectionException
                || e instanceof JedisRedirectionException
                || Stream.of("CLUSTERDOWN", "TRYAGAIN", "LOADING", "READONLY", "UNBLOCKED")
                        .anyMatch(String.valueOf(e.getMessage())::startsWith);
    }

    private List<Object> scatter(List<Object[]> batch) {
        Map<LabNode, List<Integer>> byNode = new LinkedHashMap<>();
        LabNode[] known = owners;
        for (int i = 0; i < batch.size(); i++) {
            byNode.computeIfAbsent(known[slotOf(batch.get(i))], node -> new ArrayList<>())
                    .add(i);
        }
        Object[] replies = new Object[batch.size()];
        byNode.forEach((node, indexes) -> {
            List<Object> part =
                    pipelineOrFailures(node, indexes.stream().map(batch::get).toList());
            for (int i = 0; i < indexes.size(); i++) {
                int index = indexes.get(i);
                replies[index] = part.get(i) instanceof JedisException ? call(batch.get(index)) : part.get(i);
            }
        });
        return Arrays.asList(replies);
    }

    private static List<Object> pipelineOrFailures(LabNode node, List<Object[]> commands) {
        try {
            return node.pipeline(commands);
        } catch (JedisConnectionException e) {
            return Collections.nCopies(commands.size(), e);
        }
    }

    private static int slotOf(Object[] command) {
        return slot(Stream.of(command)
                .filter(Key.class::isInstance)
                .findFirst()
                .orElse(command[Math.min(1, command.length - 1)]));
    }

    /** Takes each primary's own word for its slots, since gossip lags; the highest epoch wins a dispute. */
    private void refresh() {
        LabNode[] found = owners == null ? new LabNode[16384] : owners.clone();
        long[] epochs = new long[found.length];
        for (LabNode node : nodes) {
            String[] self = describe(node);
            for (int i = 8; i < self.length && !self[i].startsWith("["); i++) {
                String[] ends = self[i].split("-", -1);
                long epoch = Long.parseLong(self[6]);
                int last = Integer.parseInt(ends[ends.length - 1]);
                for (int slot = Integer.parseInt(ends[0]); slot <= last; slot++) {
                    if (epoch >= epochs[slot]) {
                        epochs[slot] = epoch;
                        found[slot] = node;
                    }
                }
            }
        }
        owners = found;
    }

    /** The node's own line of CLUSTER NODES, split; nothing if it is down. */
    static String[] describe(LabNode node) {
        try {
            return node.server() instanceof WatchedServer watched && !watched.answers()
                    ? new String[0]
                    : node.text("CLUSTER", "NODES")
                            .lines()
                            .filter(line -> line.contains("myself"))
                            .findFirst()
                            .orElseThrow()
                            .split(" ");
        } catch (JedisException e) {
            return new String[0];
        }
    }
}
