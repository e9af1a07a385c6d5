package dev.retag.engine.keyspace;

import dev.retag.client.names.Key;
import dev.retag.engine.pace.MemoryGuard;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterTopology;
import dev.retag.engine.redis.cluster.Dump;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.state.JobLock;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Compare-and-set for small keys. New names that must be absent are created, one script for each slot's keys. */
record WholeWriter(StandbyWrites ordering, MemoryGuard guard) {
    /** A receipt's share of a node's memory, with its hash's. */
    private static final int RECEIPT_BYTES = 200;

    private static final int KEYS_A_SCRIPT = 100;
    private static final Script CREATE = JobLock.fencedScript(WholeWriter.class, "create.lua");
    private static final Script REPLACE = JobLock.fencedScript(WholeWriter.class, "discard.lua", "replace.lua");
    private static final byte[] NOTHING = new byte[0];
    private static final byte[] NEVER = {'0'};

    /** Keys with the same slot should be neighbours. Returns the positions of those that had changed. */
    BitSet compareAndSet(List<KeyStore.Write> writes) {
        Cluster cluster = ordering.standby().cluster();
        EvictionRank ranking = EvictionRank.of(guard, cluster);
        List<StandbyWrites.Companion> companions = ordering.companions(writes);
        List<Command> scripts = new ArrayList<>();
        List<Integer> firsts = new ArrayList<>();
        for (int from = 0, to = 0; from < writes.size(); from = to) {
            KeyStore.Write first = writes.get(to++);
            while (creates(first)
                    && to < writes.size()
                    && to - from < KEYS_A_SCRIPT
                    && goTogether(first, writes.get(to), ranking)) {
                to++;
            }
            scripts.add(
                    creates(first)
                            ? create(writes.subList(from, to), companions.subList(from, to), ranking)
                            : replace(first, companions.get(from), ranking));
            firsts.add(from);
        }
        List<ServerReply> replies;
        try (MemoryGuard.Claim claim = guard.claim(cluster, topology -> bytes(writes, topology))) {
            replies = cluster.callAll(scripts);
        }
        BitSet failed = new BitSet();
        for (int i = 0; i < replies.size(); i++) {
            for (ServerReply place : replies.get(i).items()) {
                failed.set(firsts.get(i) + (int) place.number());
            }
        }
        firsts.add(writes.size());
        for (int i = 0; i < replies.size(); i++) {
            int sent = firsts.get(i + 1) - firsts.get(i);
            count(writes.get(firsts.get(i)), sent - replies.get(i).items().size());
        }
        return failed;
    }

    /** Notes the commands of one script, which made this many writes of the same kind as its first. */
    private void count(KeyStore.Write write, int made) {
        if (write.deletes()) {
            ordering.made(write.pair(), "RENAME", write.key().standby().dump().isAbsent() ? 0 : made);
        } else if (write.wanted().dump().form() == Dump.Form.SERIALIZED) {
            ordering.made(write.pair(), "RESTORE", made);
        }
    }

    private boolean creates(KeyStore.Write write) {
        return ordering.standby().isNew()
                && !write.deletes()
                && write.key().standby().dump().isAbsent();
    }

    private boolean goTogether(KeyStore.Write first, KeyStore.Write next, EvictionRank ranking) {
        return creates(next)
                && next.pair().newName().slot() == first.pair().newName().slot()
                && next.wanted().dump().form() == first.wanted().dump().form()
                && ranking.optionFor(next.key()).equals(ranking.optionFor(first.key()));
    }

    private Command create(List<KeyStore.Write> writes, List<StandbyWrites.Companion> receipts, EvictionRank ranking) {
        List<Key> keys = new ArrayList<>(writes.size() + 2);
        for (int i = 0; i < writes.size(); i++) {
            if (i == 0 || !receipts.get(i).hash().equals(receipts.get(i - 1).hash())) {
                keys.add(receipts.get(i).hash());
            }
            keys.add(writes.get(i).pair().newName());
        }
        String rankOption = ranking.optionFor(writes.get(0).key());
        Command script =
                CREATE.on(keys, ordering.lock(), verb(writes.get(0).wanted().dump()), rankOption);
        for (int from = 0, to = 0; from < writes.size(); from = to) {
            while (to < writes.size()
                    && receipts.get(to).hash().equals(receipts.get(from).hash())) {
                to++;
            }
            script.add(to - from);
            for (KeyStore.Write write : writes.subList(from, to)) {
                Dump dump = write.wanted().dump();
                script.add(dump.deadline() == 0 ? NEVER : dump.deadline()).add(Objects.requireNonNull(dump.payload()));
                if (!rankOption.isEmpty()) {
                    script.add(write.key().rank());
                }
            }
            receipts.subList(from, to)
                    .forEach(receipt -> script.add(receipt.field()).add(receipt.value()));
        }
        return script;
    }

    private Command replace(KeyStore.Write write, StandbyWrites.Companion companion, EvictionRank ranking) {
        Key key = ordering.standby().name(write.pair());
        Dump seen = write.key().standby().dump();
        byte[] held = seen.payload();
        Dump wanted = write.wanted().dump();
        return REPLACE.on(
                List.of(key, companion.hash(), StandbyWrites.discardedIn(key.slot())),
                ordering.lock(),
                companion.field(),
                companion.value(),
                verb(seen),
                held == null ? NOTHING : Script.sha1Hex(held),
                seen.deadline(),
                verb(wanted),
                Objects.requireNonNullElse(wanted.payload(), NOTHING),
                wanted.deadline(),
                ranking.optionFor(write.key()),
                write.key().rank());
    }

    private static byte[] verb(Dump dump) {
        return dump.payload() == null ? NOTHING : dump.form().verb();
    }

    /** Neighbours in one slot are summed first, which saves half a percent of the CPU in a job's profile. */
    private Map<ServerNode, Long> bytes(List<KeyStore.Write> writes, ClusterTopology topology) {
        Map<ServerNode, Long> bytes = new HashMap<>();
        for (int at = 0; at < writes.size(); ) {
            int slot = slotOf(writes.get(at));
            long inSlot = 0;
            for (; at < writes.size() && slotOf(writes.get(at)) == slot; at++) {
                KeyStore.Write write = writes.get(at);
                inSlot += write.deletes() ? 0 : write.wanted().dump().size() + RECEIPT_BYTES;
            }
            if (inSlot > 0) {
                bytes.merge(topology.owner(slot), inSlot, Long::sum);
            }
        }
        return bytes;
    }

    private int slotOf(KeyStore.Write write) {
        return ordering.standby().name(write.pair()).slot();
    }
}
