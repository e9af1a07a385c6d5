package dev.retag.engine.command;

import dev.retag.client.names.Key;
import dev.retag.engine.RetagException;
import dev.retag.engine.bigkey.StandbyUse;
import dev.retag.engine.job.CommandContext;
import dev.retag.engine.job.JobControl;
import dev.retag.engine.job.KeyStores;
import dev.retag.engine.job.LateNames;
import dev.retag.engine.job.Requests;
import dev.retag.engine.keyspace.KeyListing;
import dev.retag.engine.keyspace.KeyRange;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.keyspace.SaveFile;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.reconcile.BoundedKeySet;
import dev.retag.engine.reconcile.Conflicts;
import dev.retag.engine.reconcile.Mirror;
import dev.retag.engine.reconcile.Outcome;
import dev.retag.engine.reconcile.Prefer;
import dev.retag.engine.reconcile.Settler;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Live;
import dev.retag.engine.state.Stage;
import dev.retag.engine.state.SwitchMark;
import dev.retag.engine.state.Transitions;
import java.nio.file.Path;
import java.util.List;

/** {@code resolve}: settles conflicts by the operator's choice, saving each losing value first. */
record ResolveCommand(JobControl control, KeyStores stores, Requests requests, Plan plan, CommandContext context) {

    /** @param keys old or new names; none for every conflict */
    void run(Live winner, List<Key> keys, Path save) {
        Transitions.require(control.state(), Transitions.Event.RESOLVE);
        List<NamePair> pairs = keys.stream().map(this::pairOf).distinct().toList();
        try (SaveFile file = new SaveFile(save)) {
            requests.borrowLock();
            JobState state = control.lock();
            Transitions.require(state, Transitions.Event.RESOLVE);
            if (state.stage() == Stage.DONE
                    && !LateNames.find(stores.oldNames()).isEmpty()) {
                state = control.advance(Transitions.Event.REOPEN);
            }
            Namespace losers = winner == Live.OLD ? stores.newNames() : stores.oldNames();
            BoundedKeySet unresolved = new BoundedKeySet(Conflicts.MAX_LISTED);
            resolve(
                    stores.range(stores.oldNames(), state.started().minus(state.switched())),
                    losers,
                    pairs,
                    file,
                    unresolved);
            resolve(stores.range(stores.newNames(), state.switched()), losers, pairs, file, unresolved);
            context.totals().conflicts(Conflicts.describe(losers, unresolved));
            long resolved = context.totals().resolved.get();
            long left = Math.max(unresolved.count(), keys.isEmpty() ? 0 : state.number(Field.CONFLICTS, 0) - resolved);
            losers.clusters().awaitReplicas();
            control.update(new Change()
                    .set(Field.CONFLICTS, left)
                    .logging(control.entry("resolve", resolved + " keys, " + winner + " preferred")));
            context.totals()
                    .note(
                            resolved > 0
                                    ? "The values that lost are saved in " + save + "."
                                    : keys.isEmpty()
                                            ? "No conflict was settled."
                                            : "None of those keys was settled as a conflict.");
        }
    }

    private void resolve(
            KeyRange range, Namespace losers, List<NamePair> chosen, SaveFile file, BoundedKeySet unresolved) {
        if (range.slots().isEmpty()) {
            return;
        }
        JobState state = control.known();
        boolean liveLoses = losers.equals(range.live());
        Mirror mirror = Mirror.of(range.live(), plan, state);
        Settler settler = Settler.saving(
                stores.writing(losers, SwitchMark.of(state), null, liveLoses ? StandbyUse.IN_USE : StandbyUse.IDLE),
                context.clock(),
                file);
        KeyListing.Visitor work = batch -> {
            context.throttle().admit(batch.size());
            settler.settleBig(batch, new Prefer(mirror, liveLoses), context.throttle(), outcome -> {
                context.totals().resolved.addAndGet(outcome.wrote() ? 1 : 0);
                unresolved.set(outcome.pair(), outcome.result() == Outcome.Result.CHANGING);
            });
            context.progress().advance(batch.size());
        };
        losers.clusters().retrying(() -> {
            context.progress().begin("resolving", 0, chosen.isEmpty() ? range.expectedKeys() : chosen.size());
            if (chosen.isEmpty()) {
                range.all().each("", context.throttle(), work);
            } else {
                context.throttle()
                        .inBatches(
                                chosen.stream()
                                        .filter(pair -> range.slots()
                                                .contains(pair.newName().slot()))
                                        .toList(),
                                work::visit);
            }
            return true;
        });
    }

    private NamePair pairOf(Key key) {
        NamePair pair = stores.oldNames().pairOf(key);
        pair = pair != null ? pair : stores.newNames().pairOf(key);
        if (pair == null) {
            throw RetagException.usage("--key " + key + " is neither an old nor a new name under this plan. Copy the"
                    + " name from the list of conflicts, in single quotes.");
        }
        return pair;
    }
}
