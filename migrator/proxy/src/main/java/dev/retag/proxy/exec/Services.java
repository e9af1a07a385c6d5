package dev.retag.proxy.exec;

import dev.retag.proxy.exec.split.SplitPreview;
import dev.retag.proxy.io.Loop;
import dev.retag.proxy.jobs.Admission;
import dev.retag.proxy.journal.JournalWriter;
import dev.retag.proxy.observe.Counter;
import dev.retag.proxy.observe.Counters;
import dev.retag.proxy.observe.Observer;
import dev.retag.proxy.script.ScriptCache;
import dev.retag.proxy.upstream.Backend;
import dev.retag.proxy.upstream.SharedPools;
import dev.retag.redis.CommandTable;
import java.util.Set;

/**
 * What the clients of one loop share.
 *
 * @param watchers whatever must hear of a hold, a new naming or a new primary: blocked commands, subscriptions, caches
 * @param ordered false if the operator has given up the order between nodes for every job
 * @param canUnblock whether the proxy's own user may run CLIENT UNBLOCK
 */
public record Services(
        Backend backend,
        SharedPools pools,
        Admission admission,
        CommandTable commands,
        ScriptCache scripts,
        JournalWriter journal,
        SplitPreview preview,
        Observer observer,
        Counters counters,
        Set<Runnable> watchers,
        ProxyLimits limits,
        boolean ordered,
        boolean canUnblock) {
    public Loop loop() {
        return backend.loop();
    }

    public void countSplit() {
        counters.add(Counter.SPLIT, 1);
        journal.countOperation();
    }

    /** The database in which names are mapped. */
    public int database() {
        return backend.clusters().endpoint(false).database();
    }
}
