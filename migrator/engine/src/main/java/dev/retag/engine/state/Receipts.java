package dev.retag.engine.state;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.OwnKeys;
import dev.retag.engine.redis.cluster.ReplicaBarrier;
import dev.retag.engine.redis.cluster.TopologyStamp;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** A job's receipts. Each lives in its new key's slot, so that it fails over and migrates with the copy. */
public final class Receipts {
    private static final byte[] HMGET = "HMGET".getBytes(US_ASCII);
    private static final int FIELD_BYTES = 10;
    private static final int HASHES_A_BATCH = 250;

    /** Where one key's receipt is. The field is 80 bits of a hash of the new name. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Place(Key hash, byte[] field) {}

    private final Cluster cluster;
    private final String job;
    private final ReceiptLayout layout;

    public Receipts(Cluster target, String job, ReceiptLayout layout) {
        this.cluster = target;
        this.job = job;
        this.layout = layout;
    }

    /** A number below 2^24. Names of one slot that are sorted by it are also sorted by receipt hash. */
    public static int order(Key newName) {
        return order(digest(newName));
    }

    private static int order(HashValue128 digest) {
        return (int) (digest.getMostSignificantBits() >>> 40);
    }

    private static HashValue128 digest(Key newName) {
        return Hashing.xxh3_128().hashBytesTo128Bits(newName.bytes());
    }

    /** Neighbours with the same receipt hash share one {@link Key} for it. */
    public List<Place> places(List<Key> newNames) {
        List<Place> places = new ArrayList<>(newNames.size());
        ByteBuffer field = ByteBuffer.allocate(FIELD_BYTES);
        Key hash = null;
        long lastNumber = -1;
        for (Key name : newNames) {
            HashValue128 digest = digest(name);
            int slot = name.slot();
            int bucket = (int) (((long) order(digest) * layout.hashesIn(slot)) >>> 24);
            long number = ((long) slot << 32) | bucket;
            if (hash == null || number != lastNumber) {
                hash = hash(slot, bucket);
                lastNumber = number;
            }
            field.putLong(0, digest.getLeastSignificantBits());
            field.putShort(Long.BYTES, (short) digest.getMostSignificantBits());
            places.add(new Place(hash, Arrays.copyOf(field.array(), FIELD_BYTES)));
        }
        return places;
    }

    public List<Receipt> read(List<Place> places) {
        List<Command> commands = new ArrayList<>();
        for (int i = 0; i < places.size(); i++) {
            if (i == 0 || !places.get(i).hash().equals(places.get(i - 1).hash())) {
                commands.add(Command.of(HMGET, places.get(i).hash()));
            }
            commands.get(commands.size() - 1).add(places.get(i).field());
        }
        List<Receipt> receipts = new ArrayList<>(places.size());
        for (ServerReply reply : cluster.callAll(commands)) {
            reply.items()
                    .forEach(stored -> receipts.add(stored.isNil() ? Receipt.NONE : Receipt.decode(stored.bytes())));
        }
        return receipts;
    }

    /** Writes receipts by themselves, with no key. */
    public void write(JobLock lock, List<Place> places, List<Receipt> receipts) {
        List<Command> commands = new ArrayList<>(places.size());
        for (int i = 0; i < places.size(); i++) {
            Place place = places.get(i);
            Command write = receipts.get(i).isNone()
                    ? Command.of("HDEL", place.hash(), place.field())
                    : Command.of(
                            "HSET", place.hash(), place.field(), receipts.get(i).encode());
            commands.add(lock.fenced(place.hash(), write));
        }
        cluster.callAll(commands).forEach(ServerReply::orThrow);
    }

    /** Returns once the replicas have the deletions. If a failover may have undone some, it deletes again. */
    public void deleteAll(JobLock lock, SlotSet slots) {
        cluster.retrying(() -> {
            TopologyStamp servers = TopologyStamp.of(cluster, slots);
            onEachHash(slots, hash -> lock.fenced(hash, Command.of("UNLINK", hash)), ServerReply::orThrow);
            ReplicaBarrier.await(cluster, servers.nodes());
            servers.confirm(cluster);
            return true;
        });
    }

    /** TOUCHes the receipt hashes against LRU eviction, if the user may. */
    public void touch(SlotSet slots) {
        onEachHash(slots, hash -> Command.of("TOUCH", hash), reply -> {});
    }

    private void onEachHash(SlotSet slots, Function<Key, Command> command, Consumer<ServerReply> replies) {
        List<Command> batch = new ArrayList<>();
        for (int slot : slots.stream().toArray()) {
            for (int bucket = 0; bucket < layout.hashesIn(slot); bucket++) {
                batch.add(command.apply(hash(slot, bucket)));
                if (batch.size() == HASHES_A_BATCH) {
                    cluster.callAll(batch).forEach(replies);
                    batch.clear();
                    cluster.stop().check();
                }
            }
        }
        cluster.callAll(batch).forEach(replies);
    }

    private Key hash(int slot, int bucket) {
        return OwnKeys.inSlot(slot, job + ":" + bucket);
    }
}
