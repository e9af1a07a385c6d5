package dev.retag.engine.reconcile;

import dev.retag.engine.keyspace.Look;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.NameReading;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.state.Contents;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Receipt;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Makes the standby name hold what the live name holds, for a copy and a rollback alike.
 *
 * @param requireSound throws unless the rules are safe for this key
 */
public record Mirror(Consumer<NamePair> requireSound, Set<Option> options, Look firstLook) implements Policy {
    public enum Option {
        /** The application writes both names, and so may be between the two. */
        DUAL_WRITES,

        /** A standby name that is there without a receipt is the application's own. */
        ADOPT_COPIES,

        /** A cleanup has begun, which explains an absent name. */
        AFTER_CLEANUP,

        /** A stream is copied even if it differs only in its consumers' timestamps. */
        EXACT_STREAMS
    }

    public static Mirror of(Namespace live, Plan plan, JobState state) {
        Set<Option> options = EnumSet.noneOf(Option.class);
        if (plan.accepts(FindingCode.TARGET_EXISTS)) {
            options.add(Option.DUAL_WRITES);
            if (!live.isNew()) {
                options.add(Option.ADOPT_COPIES);
            }
        }
        if (state.has(Field.CLEANING)) {
            options.add(Option.AFTER_CLEANUP);
        }
        return new Mirror(live::requireSound, options, Look.BOTH);
    }

    public boolean has(Option option) {
        return options.contains(option);
    }

    public Mirror exactly() {
        Set<Option> more = EnumSet.of(Option.EXACT_STREAMS);
        more.addAll(options);
        return new Mirror(requireSound, more, firstLook);
    }

    /** For keys that have no copy yet. */
    public Mirror assumingAbsence() {
        return new Mirror(requireSound, options, Look.LIVE);
    }

    @Override
    public Action decide(StoredKey key) {
        if (key.has(NameReading.State.UNSTEADY)) {
            return Action.RETRY;
        }
        Contents live = key.live().contents();
        Contents standby =
                key.isBig() && Compare.agree(key) ? live : key.standby().contents();
        if (live.equals(standby) && live.equals(key.receipt().shared())) {
            boolean timesDiffer = has(Option.EXACT_STREAMS)
                    && key.silent()
                    && !key.isOpaque()
                    && !key.isBig()
                    && !key.live().hasPayloadOf(key.standby().dump());
            return timesDiffer ? Action.COPY : Action.RECORD;
        }
        requireSound.accept(key.pair());
        return Action.decide(
                live,
                standby,
                key.receipt(),
                key.standby().at(),
                has(Option.AFTER_CLEANUP) || key.standby().is(NameReading.State.MAYBE_EVICTED));
    }

    /** Copying between an application's two writes would double the second. */
    @Override
    public int readingsBeforeWriting() {
        return has(Option.DUAL_WRITES) ? maxReadings() : 1;
    }

    @Override
    public Receipt receipt(StoredKey key) {
        return has(Option.ADOPT_COPIES)
                        && !key.standby().isAbsent()
                        && key.receipt().isNone()
                ? key.receipt().asAdopted()
                : key.receipt();
    }
}
