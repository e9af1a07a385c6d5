package dev.retag.proxy.fake;

import dev.retag.proxy.io.Transport;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Node;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** A primary with strings, lists and channels. Any other reply is the test's to script. */
public final class FakeNode {
    private record Scripted(String start, Function<Request, Reply> reply, boolean once) {}

    public final Node address;
    public final Map<String, String> strings = new TreeMap<>();
    public final Map<String, ArrayDeque<String>> lists = new HashMap<>();

    final FakeCluster cluster;
    final List<FakeLink> links = new ArrayList<>();
    final Map<String, String> scripts = new HashMap<>();

    private final List<String> received = new ArrayList<>();
    private final List<Scripted> scripted = new ArrayList<>();
    private boolean frozen;
    private boolean accepting = true;

    FakeNode(FakeCluster cluster, Node address) {
        this.cluster = cluster;
        this.address = address;
    }

    /** Gives this reply, which is RESP, in place of running the next command that starts with this text. */
    public void answerOnce(String start, String reply) {
        scripted.add(new Scripted(start, request -> Reply.raw(reply), true));
    }

    /** The same for every such command. */
    public void answer(String start, Function<Request, Reply> reply) {
        scripted.add(new Scripted(start, reply, false));
    }

    /** The commands that have arrived with one of these names, run or not. Those after MULTI count from its EXEC. */
    public List<String> received(String... names) {
        return received.stream()
                .filter(command -> Set.of(names).contains(command.split(" ", 2)[0]))
                .toList();
    }

    /** Commands arrive, and none runs. */
    public void freeze() {
        frozen = true;
    }

    public void thaw() {
        frozen = false;
        runAll();
    }

    /** If not, new connections fail and open ones go on. */
    public void setAccepting(boolean accepts) {
        accepting = accepts;
    }

    public void closeConnections() {
        List.copyOf(links).forEach(FakeLink::close);
    }

    /** The open connection that last carried a command which starts with this text. */
    public FakeLink linkOf(String start) {
        return links.stream()
                .filter(link -> link.lastCommand.startsWith(start))
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    public long blockedClients() {
        return links.stream().filter(FakeLink::isBlocked).count();
    }

    /** Tells this node's subscribers alone, as with a key event. Gives their number. */
    public int notify(String channel, String payload) {
        return links.stream().mapToInt(link -> link.tell(channel, payload)).sum();
    }

    Transport accept(Transport.Listener listener) {
        FakeLink link = new FakeLink(this, cluster.nextId());
        link.listen(listener);
        links.add(link);
        cluster.loop.execute(accepting ? listener::onConnected : link::close);
        return link;
    }

    void note(String command) {
        received.add(command);
    }

    void runAll() {
        if (!frozen) {
            List.copyOf(links).forEach(FakeLink::runWaiting);
        }
    }

    /** Null if the test has scripted none. */
    Reply scriptedReply(Request request) {
        String command = String.join(" ", request.words());
        for (Scripted each : scripted) {
            if (command.startsWith(each.start())) {
                scripted.removeIf(other -> other == each && each.once());
                return each.reply().apply(request);
            }
        }
        return null;
    }
}
