package dev.retag.proxy.fake;

import dev.retag.client.names.Key;
import dev.retag.client.names.Slots;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Three primaries, each with a third of the slots to begin with. */
public final class FakeCluster {
    public final List<FakeNode> nodes = IntStream.range(0, 3)
            .mapToObj(i -> new FakeNode(this, new Node(false, "node", 7000 + i)))
            .toList();
    public final ManualLoop loop =
            new ManualLoop((node, listener) -> nodes.get(node.port() - 7000).accept(listener));

    private final int[] owners =
            IntStream.range(0, Slots.COUNT).map(slot -> slot * 3 / Slots.COUNT).toArray();
    private long ids;

    /** The node that serves this stored name. */
    public FakeNode owner(String name) {
        return owner(Key.of(name).slot());
    }

    FakeNode owner(int slot) {
        return nodes.get(owners[slot]);
    }

    public FakeNode after(FakeNode node) {
        return nodes.get((nodes.indexOf(node) + 1) % nodes.size());
    }

    /** Gives the name's slot to the next node, without its keys and without telling the proxy. */
    public FakeNode moveSlot(String name) {
        owners[Key.of(name).slot()] = nodes.indexOf(after(owner(name)));
        return owner(name);
    }

    public String get(String name) {
        return owner(name).strings.get(name);
    }

    public void set(String name, String value) {
        owner(name).strings.put(name, value);
    }

    /** What all nodes have {@link FakeNode#received}. */
    public List<String> received(String... names) {
        return nodes.stream().flatMap(node -> node.received(names).stream()).toList();
    }

    long nextId() {
        return ++ids;
    }

    /** Every node tells its subscribers, and the one that was asked counts its own. */
    int publish(FakeNode asked, String channel, String payload) {
        nodes.stream().filter(node -> node != asked).forEach(node -> node.notify(channel, payload));
        return asked.notify(channel, payload);
    }

    Reply slots() {
        List<Reply> ranges = new ArrayList<>();
        for (int from = 0, to = 1; to <= Slots.COUNT; to++) {
            if (to == Slots.COUNT || owners[to] != owners[from]) {
                Node node = owner(from).address;
                ranges.add(Reply.array(
                        Reply.integer(from),
                        Reply.integer(to - 1),
                        Reply.array(Reply.bulk(node.host()), Reply.integer(node.port()))));
                from = to;
            }
        }
        return Reply.array(ranges);
    }
}
