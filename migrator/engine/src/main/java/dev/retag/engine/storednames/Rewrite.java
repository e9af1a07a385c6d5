package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.Words;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.Case;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.ReplicaBarrier;
import dev.retag.engine.redis.cluster.TopologyStamp;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.state.Live;
import dev.retag.engine.value.references.NameRewriter;
import dev.retag.engine.value.references.Renaming;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One rewrite of stored names, in the order that keeps the stop short: {@link #prepare} while the application runs,
 * {@link #confirm} once its writers are held and before anything changes, and {@link #apply} once the names that the
 * values are to hold are live. Not thread-safe.
 */
public final class Rewrite implements AutoCloseable {
    /** How long stopped writers are watched, in case one was forgotten. */
    private static final Duration WATCH = Duration.ofMillis(200);

    /** How many names were changed, in how many keys. */
    public record Result(long names, long keys) {}

    /** Whether a search goes on to collect the keys that change after it. */
    private enum Search {
        ONCE,
        FOLLOWING
    }

    private final Plan plan;
    private final NameRewriter rewriter;
    private final Progress progress;
    private LiveKeys keys;
    private @Nullable Holders holders;

    /**
     * @param keys as they are live now
     * @param names which names the values are to hold
     */
    public Rewrite(Plan plan, LiveKeys keys, Live names, Progress progress) {
        this.plan = plan;
        this.keys = keys;
        this.rewriter = new NameRewriter(
                names == Live.NEW ? Renaming.toNew(plan.mapping()) : Renaming.toOld(plan.mapping(), SlotSet.ALL));
        this.progress = progress;
    }

    /** Between two waves a value would have to hold some names of each kind, which no application can follow. */
    public static void requireOneWave(Plan plan, int waves) {
        if (plan.rewrites() && waves > 1) {
            throw RetagException.usage("\"stored-names: rewrite\" changes every name at once, so it does not work with"
                    + " waves. Run the job as one wave. Or take that line out, run the waves behind the proxy, and run"
                    + " retag rewrite at the end.");
        }
    }

    /** What there is to do, by one search that writes nothing. {@link #finding} then has what stands in the way. */
    public RewriteForecast forecast(Pacer pacer) {
        return RewriteForecast.of(withHolders(Search.ONCE, pacer, found -> found), keys);
    }

    /** Finds the holders the first time, and afterwards searches the keys that have changed. */
    public void prepare(Pacer pacer) {
        withHolders(Search.FOLLOWING, pacer, found -> found.isFollowing() ? found.catchUp(pacer) : List.of());
    }

    public boolean isToNew() {
        return rewriter.renaming().toNew();
    }

    /** Whether changed keys are being collected for the next {@link #prepare}. */
    public boolean isFollowing() {
        return holders != null && holders.isFollowing();
    }

    /** The stored names that cannot be rewritten, as of the last search. */
    public Optional<Finding> finding() {
        KeyPattern unrecognisable =
                rewriter.renaming().toNew() ? rewriter.renaming().reverse().unrecognisable() : null;
        if (unrecognisable != null) {
            return FindingCode.UNREWRITABLE.found(
                    plan,
                    "New names of the form " + unrecognisable + " cannot be told from other text, so a rollback could"
                            + " not find them in values.",
                    "Give that \"to\" a word or a hash tag of its own.",
                    Stream.concat(
                                    Stream.of(new Case(unrecognisable.toString(), unrecognisable.toString(), 0)),
                                    objections().stream())
                            .toList());
        }
        return unrewritable(objections());
    }

    private List<Case> objections() {
        return holders == null ? List.of() : holders.objections();
    }

    private Optional<Finding> unrewritable(List<Case> cases) {
        return FindingCode.UNREWRITABLE.found(
                plan,
                "Key names are stored where they cannot be rewritten exactly, in "
                        + Words.count(cases.stream().mapToLong(Case::count).sum(), "key") + ".",
                "Have the application change or delete those values. If the names in them are harmless, accept them:"
                        + " they then stay as they are, and the others are rewritten.",
                cases);
    }

    /**
     * Refuses unless the user may write the holders, and the rewrite fits this many milliseconds, if that is not 0.
     * Comes after {@link #prepare}.
     */
    public void requireFeasible(long budgetMs) {
        Holders found = Objects.requireNonNull(holders);
        StopEstimate estimate = requireRights();
        if (budgetMs > 0 && !found.isFollowing()) {
            throw RetagException.refused("Without CLIENT TRACKING every value is searched again while the writers are"
                    + " held, which --max-hold cannot bound, so nobody was held. Allow tracking, or leave out"
                    + " --max-hold.");
        }
        long millis = budgetMs == 0 ? 0 : estimate.millis(keys.clusters());
        if (millis > budgetMs) {
            throw RetagException.refused("Rewriting " + Words.count(estimate.names(), "stored name") + " would hold"
                    + " writers for about " + millis + " ms, which is too close to or above --max-hold, so nobody was"
                    + " held. Raise --max-hold.");
        }
    }

    /** The right that {@link #requireFeasible} would stop at. Comes after {@link #forecast}. */
    public Optional<Finding> missingRight() {
        try {
            requireRights();
            return Optional.empty();
        } catch (WriteRights.Denied denied) {
            return Optional.of(FindingCode.MISSING_RIGHT.found(
                    plan,
                    "Rewriting stored names needs something that this user may not use.",
                    "Grant that on every node; see docs/access.md.",
                    1,
                    List.of(denied.what)));
        }
    }

    /** Throws if the user may not write a holder. Returns the size of the rewrite, counted in the same loop. */
    private StopEstimate requireRights() {
        StopEstimate estimate = new StopEstimate();
        Objects.requireNonNull(holders).forEach(some -> {
            some.forEach(estimate::add);
            WriteRights.requireKeys(keys, some);
        });
        if (estimate.names() > 0) {
            WriteRights.requireCommands(keys.clusters(), plan.job());
        }
        return estimate;
    }

    /** Once the writers are held: searches what they wrote last. With no change feed, that is every key. */
    public void confirm(Pacer pacer) {
        if (holders != null && !holders.isFollowing()) {
            discard();
        }
        withHolders(Search.FOLLOWING, pacer, found -> {
            if (found.isFollowing()) {
                found.catchUp(pacer);
            }
            found.confirmNodes();
            return found;
        });
    }

    /** After {@link #confirm}: watches for a moment, and refuses if anyone still writes values that hold names. */
    public void requireQuiet(Pacer pacer) {
        keys.clusters().source().stop().sleep(WATCH);
        List<Key> written =
                withHolders(Search.FOLLOWING, pacer, found -> found.isFollowing() ? found.catchUp(pacer) : List.of());
        if (!written.isEmpty()) {
            throw RetagException.refused("Something wrote " + written.get(0) + ", which holds key names, while all"
                    + " writers should have been stopped, so nothing was changed. Stop that writer, and run again.");
        }
    }

    /**
     * Rewrites the holders under the names that are live now, and returns once the replicas have it all. It searches
     * first if that has not been done, and again if a failover could have undone some of the work.
     *
     * @param stopped hears of names that have appeared since {@link #confirm} and cannot be rewritten
     */
    public Result apply(Command.Fence fence, Pacer pacer, Consumer<Finding> stopped) {
        keys = keys.withSwitched(rewriter.renaming().toNew() ? SlotSet.ALL : SlotSet.NONE);
        Objections left = new Objections(plan.mapping(), this::accepts);
        ElementWriter writer = new ElementWriter(keys, rewriter, fence, pacer, progress, name -> {
            left.remove(name.holder());
            left.add(name);
        });
        withHolders(Search.ONCE, pacer, found -> {
            found.close();
            progress.begin("rewriting stored names", 0, 0);
            Map<LiveKeys.Part, TopologyStamp> stamps = new LinkedHashMap<>();
            keys.parts()
                    .forEach(part -> stamps.put(
                            part, TopologyStamp.of(part.cluster(), part.scope().slots())));
            found.forEach(writer::rewrite);
            stamps.forEach((part, stamp) -> {
                ReplicaBarrier.await(part.cluster(), stamp.nodes());
                stamp.confirm(part.cluster());
            });
            return found;
        });
        unrewritable(left.cases())
                .filter(Finding::stops)
                .or(this::finding)
                .filter(Finding::stops)
                .ifPresent(stopped);
        discard();
        return new Result(writer.names(), writer.holders());
    }

    /** Runs the work on the holders, which are searched for anew after any fault that could hide one. */
    private <T> T withHolders(Search search, Pacer pacer, Function<Holders, T> work) {
        return keys.clusters().retrying(() -> {
            try {
                Holders found = holders;
                if (found == null) {
                    found = new Holders(
                            keys,
                            rewriter,
                            Inspector.Found::blocked,
                            this::accepts,
                            search == Search.FOLLOWING,
                            progress);
                    holders = found;
                    found.search(pacer);
                }
                return work.apply(found);
            } catch (RuntimeException e) {
                discard();
                throw e;
            }
        });
    }

    private boolean accepts(String family) {
        return plan.accepts(FindingCode.UNREWRITABLE, family);
    }

    private void discard() {
        if (holders != null) {
            holders.close();
            holders = null;
        }
    }

    @Override
    public void close() {
        discard();
    }
}
