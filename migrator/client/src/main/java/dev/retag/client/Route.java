package dev.retag.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.retag.client.names.Key;
import dev.retag.client.protocol.Operation;
import dev.retag.client.protocol.Verdict;
import org.jspecify.annotations.Nullable;

/**
 * The live names of one operation's keys, in the order given. They stay live until {@link #close()}, so close it only
 * when Redis has answered, and always: an open route blocks every cutover of its keys. For one thread at a time.
 */
public final class Route implements AutoCloseable {
    final Key[] keys;
    final Operation operation;

    private final GateAdmission admission;
    private final Object owner;
    private boolean closed;

    Route(GateAdmission admission, Key[] keys, Operation operation, Object owner) {
        this.admission = admission;
        this.keys = keys;
        this.operation = operation;
        this.owner = owner;
    }

    /** The live name of the first key. */
    public String name() {
        return name(0);
    }

    /** The live name of the key at this position. */
    public String name(int index) {
        Key live = live(index);
        String name = new String(live.bytes(), UTF_8);
        if (name.indexOf('\uFFFD') >= 0 && !Key.of(name).equals(live)) {
            throw new IllegalStateException(
                    "The live name " + live + " is not UTF-8, so no String can hold it. Use the byte[] methods.");
        }
        return name;
    }

    /** The live names of all the keys. */
    public String[] names() {
        String[] names = new String[keys.length];
        for (int i = 0; i < names.length; i++) {
            names[i] = name(i);
        }
        return names;
    }

    /** The live name of the key at this position, in an array that the caller may keep. */
    public byte[] bytes(int index) {
        return live(index).bytes().clone();
    }

    /** The cluster that has the key at this position, as {@code redis[s]://host:port[/database]}; null for the gate's own. */
    public @Nullable String target(int index) {
        checkOpen();
        return operation.target(index);
    }

    /** {@code source} while the key at this position is on the gate's own cluster, {@code target} once it has moved. */
    public <C> C pick(int index, C source, C target) {
        return target(index) == null ? source : target;
    }

    /**
     * For operations that this one waits for on other threads or in later stages. They are let through a hold that is
     * waiting for this one; through the {@link Gate} itself, each would wait for the other until the hold ran out.
     */
    public Router inner() {
        checkOpen();
        return new Router(admission, owner);
    }

    private Key live(int index) {
        checkOpen();
        Key renamed = operation.switchedName(index);
        return renamed == null ? keys[index] : renamed;
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("This route is closed, so its names may be stale. Enter the gate again.");
        }
    }

    Verdict end() {
        if (closed) {
            return Verdict.SAFE;
        }
        closed = true;
        return admission.end(operation);
    }

    /** Ends the operation; throws {@link InDoubtException} if its names may have stopped being live meanwhile. */
    @Override
    public void close() {
        Verdict verdict = end();
        if (verdict != Verdict.SAFE) {
            admission.confirm(this, verdict);
        }
    }
}
