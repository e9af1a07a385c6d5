package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.ValueType;
import dev.retag.engine.value.references.NameRewriter;
import dev.retag.engine.value.references.Obstacle;
import dev.retag.engine.value.references.StoredName;
import dev.retag.engine.value.types.Element;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Rewrites holders: reads each page, and replaces each element that holds names by compare-and-set. */
final class ElementWriter {
    private static final Script SWAP =
            Script.load(ElementWriter.class, "/dev/retag/engine/state/fence.lua", "swap.lua");
    private static final byte[] UNCHANGED = {};
    private static final int BATCH_KEYS = 1_000;

    /** What one script does at most, which keeps it to a few milliseconds. An element is never split. */
    private static final int SCRIPT_EDITS = 250;

    private static final int SCRIPT_BYTES = 256 << 10;

    /** LSET walks to its element, so it counts as one more edit for each this many before it. */
    private static final int LIST_DISTANCE = 200_000;

    private static final int ATTEMPTS = 3;

    /** Some edits of one key. */
    private record Part(int holder, List<Edit> edits) {}

    private final LiveKeys keys;
    private final EditReader reader;
    private final Command.Fence fence;
    private final Progress progress;
    private final Consumer<StoredName> left;
    private long names;
    private long holders;

    /** @param left hears of the first name in each key that stays as it is */
    ElementWriter(
            LiveKeys keys,
            NameRewriter rewriter,
            Command.Fence fence,
            Pacer pacer,
            Progress progress,
            Consumer<StoredName> left) {
        this.keys = keys;
        this.reader = new EditReader(keys, rewriter, pacer, true);
        this.fence = fence;
        this.progress = progress;
        this.left = left;
    }

    long names() {
        return names;
    }

    long holders() {
        return holders;
    }

    /** Holders of one slot should follow one another, to share scripts. */
    void rewrite(List<Holder> all) {
        List<Holder> todo = all;
        for (int attempt = 0; !todo.isEmpty(); attempt++) {
            if (attempt == ATTEMPTS) {
                throw RetagException.refused(
                        "Something keeps writing " + todo.get(0).key()
                                + " while all writers should be held, so the stored names are only partly rewritten."
                                + " Stop that writer, and run the same command again.");
            }
            List<Batch> batches = new ArrayList<>();
            reader.inBatches(todo, BATCH_KEYS, some -> batches.add(new Batch(some).rewrite()));
            // An element had changed: a field expired, a scan repeated it, a reply was lost, or someone is writing.
            List<Holder> changed = new ArrayList<>();
            for (Batch batch : batches) {
                holders += attempt == 0 ? batch.written.cardinality() : 0;
                batch.changed.stream().forEach(holder -> changed.add(batch.batch.get(holder)));
                batch.changed.stream().forEach(batch.blocked::remove);
                batch.blocked.values().forEach(left);
            }
            todo = changed;
        }
    }

    /** One pass over some holders. */
    private final class Batch {
        final List<Holder> batch;
        final BitSet changed = new BitSet();
        final BitSet written = new BitSet();
        final Map<Integer, StoredName> blocked = new HashMap<>();
        private final Cluster cluster;

        Batch(List<Holder> batch) {
            this.batch = batch;
            this.cluster = keys.cluster(batch.get(0).onTarget());
        }

        Batch rewrite() {
            reader.read(cluster, batch, pages -> {
                List<List<Part>> scripts = scripts(pages);
                note(
                        scripts,
                        cluster.callAll(scripts.stream().map(this::command).toList()));
            });
            return this;
        }

        /** Groups the edits into scripts, each within one slot. */
        private List<List<Part>> scripts(List<EditReader.Page> pages) {
            List<List<Part>> scripts = new ArrayList<>();
            List<Part> script = new ArrayList<>();
            int slot = -1;
            long work = 0;
            long bytes = 0;
            for (EditReader.Page page : pages) {
                Key key = batch.get(page.holder()).key();
                Part part = null;
                for (Edit edit : page.edits()) {
                    if (edit.obstacle() != null) {
                        block(page.holder(), edit, edit.obstacle());
                        continue;
                    }
                    if (key.slot() != slot || work >= SCRIPT_EDITS || bytes >= SCRIPT_BYTES) {
                        script = new ArrayList<>();
                        scripts.add(script);
                        slot = key.slot();
                        work = 0;
                        bytes = 0;
                        part = null;
                    }
                    if (part == null) {
                        part = new Part(page.holder(), new ArrayList<>());
                        script.add(part);
                    }
                    part.edits().add(edit);
                    work += 1 + edit.element().index() / LIST_DISTANCE;
                    bytes += edit.element().size();
                }
            }
            return scripts;
        }

        private void note(List<List<Part>> scripts, List<ServerReply> replies) {
            long before = names;
            for (int i = 0; i < scripts.size(); i++) {
                byte[] outcomes = replies.get(i).bytes();
                int at = 0;
                for (Part part : scripts.get(i)) {
                    for (Edit edit : part.edits()) {
                        note(part.holder(), edit, outcomes[at++]);
                    }
                }
            }
            progress.advance(names - before);
        }

        private void note(int holder, Edit edit, byte outcome) {
            switch (outcome) {
                case 'w' -> {
                    names += edit.names().size();
                    written.set(holder);
                }
                case 'd' -> block(holder, edit, Obstacle.DUPLICATE);
                default -> changed.set(holder);
            }
        }

        private void block(int holder, Edit edit, Obstacle obstacle) {
            blocked.putIfAbsent(
                    holder, new StoredName(batch.get(holder).key(), edit.names().get(0), obstacle));
        }

        private Command command(List<Part> script) {
            List<Key> names = new ArrayList<>(script.size());
            script.forEach(part -> names.add(batch.get(part.holder()).key()));
            Command command = SWAP.on(names, fence);
            for (Part part : script) {
                ValueType type = batch.get(part.holder()).type();
                command.add(type.word()).add(part.edits().size());
                for (Edit edit : part.edits()) {
                    Element element = edit.element();
                    byte[] value = element.value();
                    if (type == ValueType.LIST) {
                        command.add(element.index());
                    }
                    command.add(element.bytes()).add(Objects.requireNonNullElse(edit.bytes(), UNCHANGED));
                    if (value != null) {
                        command.add(value).add(Objects.requireNonNullElse(edit.value(), UNCHANGED));
                    }
                }
            }
            return command;
        }
    }
}
