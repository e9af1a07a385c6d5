package dev.retag.engine.redis.cluster;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Link;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes one list of commands to the nodes that own their slots. A command that got no final answer is sent again, so
 * every command must be safe to repeat and must not depend on the order of the others.
 */
final class Routing {
    private static final Command ASKING = Command.of("ASKING");

    /** The commands for one node, each with its place in the whole list. A place of -1 stands for an ASKING. */
    private static final class Pipeline {
        int[] places = new int[16];
        int count;

        void add(int place) {
            if (count == places.length) {
                places = Arrays.copyOf(places, 4 * count);
            }
            places[count++] = place;
        }
    }

    private record Sent(Link link, Pipeline pipeline, Supplier<List<ServerReply>> replies) {}

    private final Cluster cluster;
    private final Command[] commands;
    private final ServerReply[] replies;
    private final Map<Integer, ServerNode> asked = new HashMap<>();
    private @Nullable TransientFault trouble;
    private boolean blamed;

    Routing(Cluster cluster, List<Command> commands) {
        this.cluster = cluster;
        this.commands = commands.toArray(Command[]::new);
        this.replies = new ServerReply[commands.size()];
    }

    /** Sends what is still unanswered, to all its nodes at once. */
    List<ServerReply> attempt() {
        trouble = null;
        List<Sent> sent = new ArrayList<>();
        try {
            byNode().forEach((node, pipeline) -> send(node, pipeline, sent));
        } finally {
            sent.forEach(this::receive);
        }
        if (trouble != null) {
            throw trouble;
        }
        return Arrays.asList(replies);
    }

    private Map<ServerNode, Pipeline> byNode() {
        ClusterTopology topology = cluster.topology();
        Map<ServerNode, Pipeline> byNode = new HashMap<>();
        ServerNode last = null;
        Pipeline pipeline = new Pipeline();
        for (int i = 0; i < replies.length; i++) {
            if (replies[i] == null) {
                ServerNode importer = asked.isEmpty() ? null : asked.remove(i);
                ServerNode node = importer != null ? importer : topology.owner(commands[i].slot());
                if (!node.equals(last)) {
                    last = node;
                    pipeline = byNode.computeIfAbsent(node, unused -> new Pipeline());
                }
                if (importer != null) {
                    pipeline.add(-1);
                }
                pipeline.add(i);
            }
        }
        return byNode;
    }

    private void send(ServerNode node, Pipeline pipeline, List<Sent> sent) {
        Command[] picked = new Command[pipeline.count];
        for (int i = 0; i < picked.length; i++) {
            picked[i] = pipeline.places[i] < 0 ? ASKING : commands[pipeline.places[i]];
        }
        try {
            Link link = cluster.pool().take(node);
            try {
                sent.add(new Sent(link, pipeline, link.send(picked)));
            } catch (RuntimeException e) {
                link.close();
                throw e;
            }
        } catch (TransientFault e) {
            trouble = e;
        }
    }

    private void receive(Sent sent) {
        try {
            List<ServerReply> answers = sent.replies().get();
            for (int i = 0; i < answers.size(); i++) {
                int place = sent.pipeline().places[i];
                ServerReply reply = answers.get(i);
                if (place >= 0 && (!reply.isError() || isFinal(reply, place, sent.link()))) {
                    replies[place] = Rights.isAboutKeys(reply) ? blame(reply, place, sent.link()) : reply;
                }
            }
            cluster.pool().give(sent.link());
        } catch (TransientFault e) {
            trouble = e;
        }
    }

    /** A server does not always say which of a script's keys it refused. Finding that out once is enough. */
    private ServerReply blame(ServerReply denial, int place, Link link) {
        List<Key> keys = commands[place].keys();
        if (blamed || keys.size() < 2) {
            return denial;
        }
        blamed = true;
        return Rights.refusedKeys(link, keys).stream()
                .findFirst()
                .map(denial::about)
                .orElse(denial);
    }

    private boolean isFinal(ServerReply error, int place, Link link) {
        String[] words = error.error().split(" ", 3);
        if (words[0].equals("ASK")) {
            int colon = words[2].lastIndexOf(':');
            String host = colon == 0 ? link.node().host() : words[2].substring(0, colon);
            asked.put(place, cluster.topology().at(host, Integer.parseInt(words[2].substring(colon + 1))));
        } else if (words[0].equals("NOSCRIPT")) {
            link.forgetScripts();
        }
        TransientFault passing = TransientFault.of(error, link.node());
        if (passing != null) {
            trouble = passing;
        }
        return passing == null;
    }
}
