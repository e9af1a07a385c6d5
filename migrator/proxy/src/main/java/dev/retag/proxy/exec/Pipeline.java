package dev.retag.proxy.exec;

import static java.util.Objects.requireNonNull;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.observe.OrderMeter;
import dev.retag.proxy.resp.Output;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.JobNames;
import dev.retag.proxy.route.Location;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.upstream.NodeConnection;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Iterator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts a client's commands in order, and sends their replies in order. A command that waits stops those behind it. */
public final class Pipeline {
    private static final int MAX_STARTED = 1024;

    /** How many replies may gather while the rest of their burst goes from node to node. */
    private static final int MAX_GATHERED = 64;

    final Runnable resume = this::advance;

    private final Executor client;
    private final ClientSide side;
    private final Order order;
    private final ArrayDeque<Call> calls = new ArrayDeque<>(2);
    private final ArrayDeque<Call> waiting = new ArrayDeque<>(1);
    private Iterator<Call> continuation = Collections.emptyIterator();
    private @Nullable Call exclusive;
    private boolean continuationMuted;
    private @Nullable OrderMeter meter;
    private @Nullable JobNames pendingJob;
    private long weight;
    private int running;
    private int stored;
    private int gathering;
    private int gathered;
    private boolean redirected;
    private boolean advancing;
    private boolean outOfTurn;
    private boolean inBurst;
    private boolean dropped;

    Pipeline(Executor client, ClientSide side) {
        this.client = client;
        this.side = side;
        this.order = new Order(client.services().ordered());
    }

    /** @param muted whether its reply is not to be sent */
    public void admit(Call call, int bytes, boolean muted) {
        call.weight = bytes;
        call.muted = muted;
        Measuring.onAdmitted(call);
        weight += bytes;
        calls.add(call);
        waiting.add(call);
    }

    /** From an exclusive call, which must then finish: these come before the client's next command. */
    public Reply continueWith(Stream<Call> next) {
        continuation = next.iterator();
        continuationMuted = requireNonNull(exclusive).muted;
        return Reply.NOTHING;
    }

    public void advance() {
        if (advancing) {
            return;
        }
        advancing = true;
        try {
            startCalls();
        } catch (RuntimeException | OutOfMemoryError e) {
            Futures.logBug(e);
            side.disconnect("an internal error");
        } finally {
            advancing = false;
        }
        side.onChange();
    }

    private void startCalls() {
        outOfTurn = false;
        while (exclusive == null && !dropped) {
            if (redirected) {
                // Later commands may be on their way back too. All start again in their first order.
                if (running > 0) {
                    return;
                }
                redirected = false;
                Order.markOvertaken(calls.descendingIterator());
                waiting.clear();
                calls.stream().filter(call -> call.state == Call.State.WAITING).forEach(waiting::add);
            }
            if (waiting.isEmpty() && !takeNext()) {
                return;
            }
            Call call = waiting.element();
            if (call.isExclusive() && running > 0) {
                return;
            }
            call.start();
            if (call.state == Call.State.WAITING && !redirected) {
                return;
            }
            waiting.poll();
        }
    }

    private boolean takeNext() {
        if (calls.size() >= MAX_STARTED || side.isCongested()) {
            return false;
        }
        if (continuation.hasNext()) {
            admit(continuation.next(), 0, continuationMuted);
            return true;
        }
        return side.offerNext();
    }

    boolean takeTurn(Attempt call, Placement keys, @Nullable NodeConnection to) {
        int topology = client.services().backend().topology().stamp();
        if (running == 0) {
            order.reset(topology);
        }
        outOfTurn = !order.takeTurn(call, keys, to, topology, calls);
        inBurst |= outOfTurn;
        return !outOfTurn;
    }

    /** Whether a write has been sent since nothing was running. */
    boolean isWriting() {
        return running > 0 && order.hasWrites();
    }

    void measureOrder(Placement keys, boolean writes, NodeConnection to, long now) {
        if (keys.isPending()) {
            pendingJob = keys.main().isPending()
                    ? keys.main().job()
                    : keys.all().stream()
                            .filter(Location::isPending)
                            .findFirst()
                            .orElseThrow()
                            .job();
        } else if (keys.isRenamed()) {
            pendingJob = null;
        }
        if (pendingJob != null && client.services().ordered() && (meter != null || running > 0)) {
            meter = meter == null ? new OrderMeter(client.services().observer()) : meter;
            meter.onSent(
                    pendingJob,
                    keys,
                    writes,
                    running > 0,
                    to,
                    client.services().backend().topology(),
                    now);
        }
    }

    void onRunning(Call call) {
        call.state = Call.State.RUNNING;
        running++;
        gathering += call instanceof Attempt attempt && attempt.isSpread() ? 1 : 0;
        exclusive = call.isExclusive() ? call : null;
    }

    void onAgain(Call call) {
        leaveRunning(call, Call.State.WAITING);
        redirected = true;
        advance();
    }

    void onReply(Call call, byte[] bytes, int from, int to) {
        leaveRunning(call, Call.State.DONE);
        Measuring.onReply(call, bytes, from, to);
        int end = call.muted ? from : to;
        if (call.equals(calls.peek())) {
            calls.remove();
            weight -= call.weight;
            side.write(bytes, from, end);
            gathered++;
            sendStored();
        } else if (!dropped) {
            store(call, Reply.copyOf(bytes, from, end));
        }
        advance();
    }

    /** Part of a large reply. It goes straight to the client if all replies before it have. */
    void onPiece(Call call, byte[] bytes, int from, int to) {
        if (call.pieces == null) {
            call.pieces = new Output();
            stored++;
        }
        if (call.equals(calls.peek()) && !call.muted) {
            side.write(bytes, from, to);
        } else if (!call.muted && !dropped) {
            call.pieces.write(bytes, from, to);
            weight += to - from;
            side.onChange();
        }
    }

    /** Whether all replies before this call's have been sent. */
    boolean isNext(Call call) {
        return call.equals(calls.peek());
    }

    boolean isCongested() {
        return side.isCongested();
    }

    boolean isDropped() {
        return dropped;
    }

    /** Counts memory that a running call has taken, or given back. */
    void hold(long bytes) {
        weight += dropped ? 0 : bytes;
        side.onChange();
    }

    void onLastPiece(Call call) {
        stored--;
        onReply(call, new byte[0], 0, 0);
    }

    /** Sends a message that answers no command. It must not overtake a reply that a server sent before it. */
    public void push(Reply message) {
        if (stored == 0 && gathering == 0) {
            message.sendTo(side::write);
        } else if (!dropped) {
            Call call = new Answered(client, message);
            call.state = Call.State.DONE;
            calls.add(call);
            store(call, message);
        }
    }

    private void store(Call call, Reply reply) {
        call.reply = reply;
        weight += reply.size();
        stored++;
        side.onChange();
    }

    private void sendStored() {
        for (Call head = calls.peek(); head != null; head = calls.peek()) {
            if (head.pieces != null) {
                weight -= head.pieces.size();
                head.pieces.take(Long.MAX_VALUE, side::write);
            }
            if (head.reply == null) {
                return;
            }
            calls.remove();
            weight -= head.weight + head.reply.size();
            stored--;
            head.reply.sendTo(side::write);
        }
    }

    private void leaveRunning(Call call, Call.State next) {
        if (call.state == Call.State.RUNNING) {
            running--;
            exclusive = null;
            if (call instanceof Attempt attempt) {
                gathering -= attempt.isSpread() ? 1 : 0;
                order.onEnd(attempt);
            }
        }
        call.state = next;
    }

    /** Whether more replies are a round trip away, so that one write can carry them all. */
    public boolean isMidBurst() {
        if (outOfTurn && gathered < MAX_GATHERED) {
            return true;
        }
        inBurst &= gathered < MAX_GATHERED && running > 0 && exclusive == null;
        gathered = inBurst ? gathered : 0;
        return inBurst;
    }

    public long weight() {
        return weight;
    }

    public boolean isIdle() {
        return calls.isEmpty() && running == 0 && !continuation.hasNext();
    }

    /** Starts nothing more. What is running ends by itself. */
    public void drop() {
        dropped = true;
        calls.clear();
        waiting.clear();
        continuation = Collections.emptyIterator();
        weight = 0;
    }
}
