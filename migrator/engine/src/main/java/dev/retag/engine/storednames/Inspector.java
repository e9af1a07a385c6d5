package dev.retag.engine.storednames;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.retag.client.names.Key;
import dev.retag.engine.Progress;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.Dump;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.ValueType;
import dev.retag.engine.value.references.NameRewriter;
import dev.retag.engine.value.references.Obstacle;
import dev.retag.engine.value.references.StoredName;
import dev.retag.engine.value.types.Element;
import dev.retag.engine.value.types.ValueAdapter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Finds out which of some keys hold names that change, how many, and whether all can be rewritten. Only reads. */
final class Inspector {
    /**
     * What one key holds.
     *
     * @param foreign the first name in it that is not its own
     * @param blocked the first that cannot be rewritten
     */
    record Found(
            Holder holder,
            @Nullable StoredName foreign,
            @Nullable StoredName blocked) {}

    private final LiveKeys keys;
    private final NameRewriter rewriter;
    private final EditReader reader;
    private final Pacer pacer;
    private final Progress progress;

    Inspector(LiveKeys keys, NameRewriter rewriter, Pacer pacer, Progress progress) {
        this.keys = keys;
        this.rewriter = rewriter;
        this.reader = new EditReader(keys, rewriter, pacer, false);
        this.pacer = pacer;
        this.progress = progress;
    }

    /** Keys that hold no name are left out. */
    void inspect(List<Key> names, boolean onTarget, Consumer<Found> found) {
        Cluster cluster = keys.cluster(onTarget);
        pacer.inBatches(names, some -> {
            List<Holder> suspects = new ArrayList<>();
            for (Holder suspect : suspects(cluster, some, onTarget)) {
                if (ValueAdapter.isReadable(suspect.type(), suspect.bytes())) {
                    suspects.add(suspect);
                } else {
                    found.accept(new Found(suspect, null, new StoredName(suspect.key(), null, Obstacle.UNREADABLE)));
                }
            }
            reader.inBatches(suspects, pacer.batchKeys(), batch -> examine(cluster, batch, found));
        });
    }

    /** The keys that may hold a name, by one read of each whole value. A big key is not read, so it is among them. */
    private List<Holder> suspects(Cluster cluster, List<Key> names, boolean onTarget) {
        List<ValueReader.Value<FirstLook>> values = new ArrayList<>();
        var unused = new ValueReader(cluster, pacer, progress).read(names, key -> new FirstLook(), value -> {
            if (value.search().mayHoldName || value.dump().isBig()) {
                value.search().bytes += value.dump().isBig() ? value.dump().size() : 0;
                // Without its payload, which a whole batch of suspects would otherwise keep.
                values.add(new ValueReader.Value<>(value.key(), value.search(), Dump.ABSENT, false));
            }
        });
        List<ServerReply> types = cluster.callAll(
                values.stream().map(value -> Command.of("TYPE", value.key())).toList());
        List<Holder> holders = new ArrayList<>(values.size());
        for (int i = 0; i < values.size(); i++) {
            ValueType type = ValueType.parse(types.get(i).text());
            FirstLook look = values.get(i).search();
            if (type != null) {
                holders.add(new Holder(values.get(i).key(), onTarget, type, 0, look.elements, look.bytes));
            }
        }
        return holders;
    }

    private final class FirstLook implements Consumer<byte[]> {
        boolean mayHoldName;
        long elements;
        long bytes;

        @Override
        public void accept(byte[] element) {
            elements++;
            bytes += element.length;
            mayHoldName = mayHoldName || rewriter.mayHoldName(element);
        }
    }

    private void examine(Cluster cluster, List<Holder> batch, Consumer<Found> found) {
        List<KeyTotals> tallies = batch.stream().map(KeyTotals::new).toList();
        reader.read(cluster, batch, pages -> {
            pages.forEach(page -> tallies.get(page.holder()).count(page));
            lookForDuplicates(cluster, pages, tallies);
        });
        for (KeyTotals tally : tallies) {
            if (tally.names > 0 || tally.blocked != null) {
                found.accept(tally.result());
            }
        }
    }

    /** Asks whether the members and fields that are to be added are there already. */
    private static void lookForDuplicates(Cluster cluster, List<EditReader.Page> pages, List<KeyTotals> tallies) {
        List<Command> questions = new ArrayList<>();
        List<Consumer<ServerReply>> hearers = new ArrayList<>();
        for (EditReader.Page page : pages) {
            KeyTotals tally = tallies.get(page.holder());
            String verb = tally.membership();
            List<Edit> renamed = verb == null
                    ? List.of()
                    : page.edits().stream().filter(edit -> edit.bytes() != null).toList();
            if (verb != null && !renamed.isEmpty()) {
                Command question = Command.of(verb, tally.suspect.key());
                renamed.forEach(edit -> question.add(Objects.requireNonNull(edit.bytes())));
                questions.add(question);
                hearers.add(reply -> tally.hear(renamed, reply));
            }
        }
        List<ServerReply> replies = cluster.callAll(questions);
        for (int i = 0; i < replies.size(); i++) {
            hearers.get(i).accept(replies.get(i));
        }
    }

    /** What is known of one key so far. */
    private final class KeyTotals {
        final Holder suspect;
        long names;
        long elements;
        long bytes;

        @Nullable
        StoredName foreign;

        @Nullable
        StoredName blocked;

        /** Hashes of the members that hold more than a name, before and after. Two such can become equal. */
        private LongStream.@Nullable Builder before;

        private LongStream.@Nullable Builder after;
        private @Nullable Key inText;

        KeyTotals(Holder suspect) {
            this.suspect = suspect;
        }

        /** The command that tells which of some members or fields are there; null for other types. */
        @Nullable
        String membership() {
            return switch (suspect.type()) {
                case SET -> "SMISMEMBER";
                case ZSET -> "ZMSCORE";
                case HASH -> "HMGET";
                default -> null;
            };
        }

        void count(EditReader.Page page) {
            elements += page.elements().size();
            for (Element element : page.elements()) {
                bytes += element.size();
            }
            for (Edit edit : page.edits()) {
                for (int i = 0; foreign == null && i < edit.names().size(); i++) {
                    Key name = edit.names().get(i);
                    foreign = isOwn(name) ? null : new StoredName(suspect.key(), name, null);
                }
                Obstacle obstacle = edit.obstacle();
                if (obstacle == null) {
                    names += edit.names().size();
                    remember(edit);
                } else if (obstacle != Obstacle.OPAQUE || !isOwn(edit.names().get(0))) {
                    block(edit.names().get(0), obstacle); // A module keeps a key's own name up to date itself.
                }
            }
        }

        private boolean isOwn(Key name) {
            return name.equals(suspect.key())
                    || suspect.key().equals(rewriter.renaming().apply(name));
        }

        private void remember(Edit edit) {
            byte[] old = edit.element().bytes();
            byte[] renamed = edit.bytes();
            if (renamed == null || membership() == null || edit.names().get(0).length() == old.length) {
                return;
            }
            if (before == null || after == null) {
                before = LongStream.builder();
                after = LongStream.builder();
                inText = edit.names().get(0);
            }
            before.add(Hashing.xxh3_64().hashBytesToLong(old));
            after.add(Hashing.xxh3_64().hashBytesToLong(renamed));
        }

        void hear(List<Edit> renamed, ServerReply reply) {
            for (int i = 0; i < renamed.size() && !reply.isError("WRONGTYPE"); i++) {
                ServerReply answer = reply.items().get(i);
                if (suspect.type() == ValueType.SET ? answer.number() > 0 : !answer.isNil()) {
                    block(renamed.get(i).names().get(0), Obstacle.DUPLICATE);
                }
            }
        }

        private void block(@Nullable Key name, Obstacle obstacle) {
            blocked = blocked != null ? blocked : new StoredName(suspect.key(), name, obstacle);
        }

        Found result() {
            if (before != null && after != null && distinct(after) < distinct(before)) {
                block(inText, Obstacle.DUPLICATE);
            }
            return new Found(
                    new Holder(suspect.key(), suspect.onTarget(), suspect.type(), names, elements, bytes),
                    foreign,
                    blocked);
        }

        private static long distinct(LongStream.Builder hashes) {
            long[] sorted = hashes.build().sorted().toArray();
            return IntStream.range(0, sorted.length)
                    .filter(i -> i == 0 || sorted[i] != sorted[i - 1])
                    .count();
        }
    }
}
