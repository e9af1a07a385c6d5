package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.client.protocol.Sighting;
import dev.retag.engine.check.traffic.ConnectionNames;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.NodeClients;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the clients that listen to a node's key events, other than through the job's proxy. */
record Subscribers(Plan plan, Commands node, int database, Consumer<Sighting> found, Unchecked unchecked) {
    private static final int MAX_CHANNELS = 1000;
    private static final Pattern KEYSPACE = Pattern.compile("^__keyspace@\\d+__:");

    void check() {
        List<ServerReply> asked = node.callAll(List.of(
                Command.of("PUBSUB", "CHANNELS", "__key*@" + database + "__:*"), Command.of("PUBSUB", "NUMPAT")));
        if (asked.stream().anyMatch(ServerReply::isError)) {
            if (eventsAreRaised().orElse(true)) {
                unchecked.add(
                        Unchecked.Subject.SUBSCRIBERS,
                        "PUBSUB is not allowed, so subscribers to key events were not looked for.");
            }
            return;
        }
        List<Key> channels = asked.get(0).items().stream()
                .map(channel -> Key.of(channel.bytes()))
                .filter(this::concernsMovingKeys)
                .limit(MAX_CHANNELS)
                .toList();
        boolean patterns = asked.get(1).number() > 0;
        if (channels.isEmpty() && !patterns) {
            return;
        }
        Optional<Boolean> raised = eventsAreRaised();
        if (raised.orElse(true)) {
            Optional<List<NodeClients.Client>> clients = NodeClients.of(node, "pubsub");
            if (!channels.isEmpty() && subscriptions(channels) > subscriptionsOfProxies(clients)) {
                channels.forEach(channel -> found.accept(sighting("SUBSCRIBE", channel)));
            }
            if (patterns
                    && clients.map(all -> all.stream().anyMatch(this::hasPatternsOfItsOwn))
                            .orElse(true)) {
                byPattern(raised.isPresent());
            }
        }
    }

    /** No command lists the patterns that clients subscribe to, so any counts where key events are known to be on. */
    private void byPattern(boolean eventsAreOn) {
        if (eventsAreOn) {
            found.accept(sighting("PSUBSCRIBE", Key.of("(any pattern)")));
        } else {
            unchecked.add(
                    Unchecked.Subject.SUBSCRIBERS,
                    "A client subscribes by pattern, and CONFIG GET is not allowed, so retag cannot tell"
                            + " whether it listens to key events. It does not if notify-keyspace-events is empty.");
        }
    }

    private static Sighting sighting(String command, Key channel) {
        return new Sighting(Sighting.NOTIFICATIONS, command, List.of(channel), "");
    }

    private boolean concernsMovingKeys(Key channel) {
        Matcher ofOneKey = KEYSPACE.matcher(channel.toString());
        return !ofOneKey.find() || plan.mapping().forward(Key.parse(ofOneKey.replaceFirst(""))) != null;
    }

    /** Empty where the setting cannot be read. */
    private Optional<Boolean> eventsAreRaised() {
        ServerReply setting = node.callAll(List.of(Command.of("CONFIG", "GET", "notify-keyspace-events")))
                .get(0);
        return setting.isError()
                ? Optional.empty()
                : setting.texts().values().stream()
                        .findFirst()
                        .map(flags -> flags.contains("K") || flags.contains("E"));
    }

    private long subscriptions(List<Key> channels) {
        Command command = Command.of("PUBSUB", "NUMSUB");
        channels.forEach(channel -> command.add(channel.bytes()));
        ServerReply counts = node.callAll(List.of(command)).get(0);
        return counts.isError()
                ? Long.MAX_VALUE
                : counts.fields().values().stream()
                        .mapToLong(ServerReply::number)
                        .sum();
    }

    /** The server does not say who holds which channel, so the proxies are credited with as many as they can hold. */
    private long subscriptionsOfProxies(Optional<List<NodeClients.Client>> clients) {
        return clients.orElse(List.of()).stream()
                .filter(client -> ConnectionNames.isProxyOf(plan.job(), client.name()))
                .mapToLong(client -> client.number("sub"))
                .sum();
    }

    private boolean hasPatternsOfItsOwn(NodeClients.Client client) {
        return client.number("psub") > 0 && !ConnectionNames.isProxyOf(plan.job(), client.name());
    }
}
