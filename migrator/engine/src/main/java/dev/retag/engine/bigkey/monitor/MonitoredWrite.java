package dev.retag.engine.bigkey.monitor;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.MonitorLine;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** A command that MONITOR has shown and that may have changed the key. It may also have failed. */
public record MonitoredWrite(MonitorLine line, Key key) {
    private static final Pattern INTEGER = Pattern.compile("0|-?[1-9]\\d{0,17}");

    /** In upper case. */
    public String name() {
        return line.command();
    }

    /** The number of words, the name included. */
    public int size() {
        return line.size();
    }

    public Key argument(int index) {
        if (index >= size()) {
            throw notUnderstood();
        }
        return line.argument(index);
    }

    /** In upper case; empty past the end. */
    public String word(int index) {
        return line.word(index);
    }

    public boolean isKey(int index) {
        return index < size() && key.equals(line.argument(index));
    }

    public long number(int index) {
        if (!INTEGER.matcher(word(index)).matches()) {
            throw notUnderstood();
        }
        return Long.parseLong(word(index));
    }

    /** Hands over every {@code step}th argument from this one on. */
    public void each(int from, int step, Consumer<Key> argument) {
        for (int i = from; i < size(); i += step) {
            argument.accept(line.argument(i));
        }
    }

    public ShadowLost notUnderstood() {
        return ShadowLost.because("it gets " + name() + ", whose effect MONITOR does not show");
    }
}
