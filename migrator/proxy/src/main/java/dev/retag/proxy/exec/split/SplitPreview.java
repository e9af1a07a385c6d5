package dev.retag.proxy.exec.split;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.client.names.Key;
import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.observe.Recently;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Location;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Statement;
import dev.retag.redis.split.Parting;
import dev.retag.redis.split.Splitting;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Before a switch, raises the findings for an operation that the plan allows but that would meet a limit or lack a right. */
public final class SplitPreview {
    private final Recently<Key> measured = new Recently<>(Duration.ofSeconds(10));
    private final Recently<String> asked = new Recently<>(Duration.ofSeconds(10));

    /** @param statement null for a transaction */
    public void check(Executor client, @Nullable Statement statement, Placement keys) {
        Splitting splitting = statement == null ? Splitting.PAIRS : statement.splitting();
        if (splitting.needsNoPlan() || splitting == Splitting.NEVER) {
            return;
        }
        if (keys.size() > Parting.MAX_TAGS
                && keys.all().stream().map(Location::eventualPlace).distinct().count() > Parting.MAX_TAGS) {
            client.refuse(
                    statement == null ? "MULTI" : statement.title(),
                    "one operation may use " + Parting.MAX_TAGS + " tags at most. Send it in smaller batches");
        }
        long now = client.loop().nanoTime();
        boolean copies = splitting == Splitting.OPERANDS || splitting == Splitting.TRANSFER;
        if (asked.isDue(client.connections().login().credentials().user() + " " + copies, now)) {
            Futures.then(SplitRights.require(client, SplitRights.Need.JOURNAL), verdict -> {});
            Futures.then(
                    copies ? SplitRights.require(client, SplitRights.Need.COPIES) : completedFuture(Reply.OK),
                    verdict -> {});
        }
        if (statement != null
                && (splitting == Splitting.OPERANDS || statement.request().is(0, "rename"))) {
            Location stays = SplitOperands.destination(statement, keys);
            keys.all().stream()
                    .filter(key -> key.eventualPlace() != stays.eventualPlace() && measured.isDue(key.asked(), now))
                    .forEach(key -> measure(client, statement, key));
        }
    }

    /** It is sent ahead of the command, which may take the key away. */
    private static void measure(Executor client, Statement statement, Location key) {
        Node owner = client.services().backend().topology().owner(key.place());
        if (owner != null) {
            Futures.then(client.ask(owner, Request.of("MEMORY", "USAGE", Naming.text(key.live()))), size -> {
                if (!size.isError() && !size.isNil() && size.number() > SplitOperands.MAX_BYTES) {
                    client.refuse(statement.title(), SplitOperands.tooLarge());
                }
            });
        }
    }
}
