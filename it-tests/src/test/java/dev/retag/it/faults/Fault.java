package dev.retag.it.faults;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Faults;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Waits;

/** What can happen to a job. */
enum Fault {
    FAILOVER,
    /** kill -9 of a primary, which comes back as a replica. */
    CRASH,
    /** kill -9 of a primary, which is back from its own files before any failover. */
    QUICK_RESTART,
    /** A primary stops answering for long enough to be replaced, then wakes up unaware. */
    SILENCE,
    RESHARD,
    /** A primary is cut off from its peers, but not from its clients, until it has been replaced. */
    PARTITION,
    /** Every connection is reset while a primary is dead, and retag's keys that can be worked out again are evicted. */
    PILE_UP,
    RESET,
    KILL_RETAG,
    /** retag stands still until a successor has done its work, then wakes up. */
    FREEZE_RETAG;

    /** A cluster on which Redis itself loses no acknowledged write to this fault. */
    Lab lab() {
        return this == QUICK_RESTART ? Lab.withReplicas("--appendonly", "yes") : Lab.withReplicas();
    }

    boolean hitsRetag() {
        return this == KILL_RETAG || this == FREEZE_RETAG;
    }

    /** Strikes the key's node or slot, runs {@code atWorst} once the harm is done, and heals the cluster. */
    void strikeCluster(Faults faults, Key key, Runnable atWorst) {
        switch (this) {
            case FAILOVER -> {
                faults.failOver(key);
                atWorst.run();
            }
            case CRASH -> faults.revive(faults.crash(key, atWorst));
            case QUICK_RESTART -> faults.restartQuickly(key, atWorst);
            case SILENCE -> faults.freeze(key, lasting(atWorst, 3500));
            case RESHARD -> faults.moveSlot(key, lasting(atWorst, 700));
            case PARTITION -> faults.partition(key, atWorst);
            case PILE_UP -> {
                faults.evict("retag:*:layout");
                faults.evict("retag:jobs");
                LabNode dead = faults.crash(key, () -> {
                    faults.resetConnections();
                    atWorst.run();
                });
                faults.resetConnections();
                faults.revive(dead);
            }
            case RESET -> {
                faults.resetConnections();
                atWorst.run();
            }
            case KILL_RETAG, FREEZE_RETAG -> throw new IllegalStateException(this + " does not strike the cluster");
        }
    }

    private static Runnable lasting(Runnable atWorst, long millis) {
        return () -> {
            atWorst.run();
            Waits.pause(millis);
        };
    }
}
