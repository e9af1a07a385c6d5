package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.MonitoredWrite;
import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.format.HashDigest;
import dev.retag.engine.value.format.Slice;
import dev.retag.engine.value.format.ValueType;
import dev.retag.engine.value.types.HashAdapter;
import dev.retag.engine.value.types.NamedElement;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** A hash's fields. A field has the same deadline under both names, so each server expires it by itself. */
final class HashFields extends ScannedElements {
    /** How far two servers' clocks may differ. */
    private static final long SLACK_MS = 1_000;

    private final HashDigest fields = new HashDigest();
    private final LongSupplier clock;
    private boolean sawExpireCommand;

    HashFields(Key key, Consumer<byte[]> seen, LongSupplier clock) {
        super(new HashAdapter(key), ValueType.HASH, seen);
        this.clock = clock;
    }

    @Override
    public void count(int sign, NamedElement field) {
        if (sign > 0) {
            seen.accept(field.name().bytes());
            seen.accept(Objects.requireNonNull(field.value()));
        }
        fields.count(sign, Slice.of(field.name().bytes()), field.held(), field.deadline());
    }

    @Override
    public boolean same(NamedElement live, NamedElement copy) {
        return live.holdsTheSameAs(copy) || (live.isAbsent() && isDue(copy)) || (copy.isAbsent() && isDue(live));
    }

    private boolean isDue(NamedElement field) {
        return field.deadline() > 0 && field.deadline() <= clock.getAsLong() + SLACK_MS;
    }

    @Override
    public Fingerprint fingerprint() {
        expire();
        return fields.finish();
    }

    private void expire() {
        if (!fields.expire(clock.getAsLong())) {
            throw ShadowLost.forGood("its fields expire at too many different times");
        }
    }

    @Override
    public void mark(MonitoredWrite write, Consumer<Key> touched) {
        switch (write.name()) {
            case "HSET", "HMSET", "HSETNX", "HINCRBY", "HINCRBYFLOAT" -> write.each(2, 2, touched);
            case "HDEL" -> write.each(2, 1, touched);
            case "HGETDEL", "HPERSIST" -> markFields(write, 1, touched);
            case "HEXPIRE", "HPEXPIRE", "HEXPIREAT", "HPEXPIREAT", "HGETEX", "HSETEX" -> {
                sawExpireCommand = true;
                markFields(write, write.name().equals("HSETEX") ? 2 : 1, touched);
            }
            default -> throw write.notUnderstood();
        }
    }

    /** Marks a command's fields. An option after them may be marked too, which only costs a read. */
    private static void markFields(MonitoredWrite write, int step, Consumer<Key> touched) {
        int at = 2;
        while (at < write.size() && !write.word(at).equals("FIELDS")) {
            at++;
        }
        write.each(at + 2, step, touched);
    }

    @Override
    public boolean hadFieldDeadlines() {
        return sawExpireCommand || adapter.sawDeadline();
    }

    /**
     * HLEN counts an expired field until the server reclaims it, so only fields that cannot have expired are compared.
     */
    @Override
    public long shortfall(long liveLength, long copyLength, Consumer<Key> touched) {
        expire();
        return hadFieldDeadlines()
                ? Math.min(0, liveLength - fields.fieldsAfter(clock.getAsLong() + SLACK_MS))
                : liveLength - copyLength;
    }
}
