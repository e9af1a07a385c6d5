package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.references.NameRewriter;
import dev.retag.engine.value.types.Element;
import dev.retag.engine.value.types.ValueAdapter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Reads holders page by page, many at once, and works out the edits that each page needs. */
final class EditReader {
    /** @param holder its index in the batch */
    record Page(int holder, List<Element> elements, List<Edit> edits) {}

    private final NameRewriter rewriter;
    private final KeyExistence existence;
    private final Pacer pacer;
    private final boolean still;

    /** @param still whether the writers are held */
    EditReader(LiveKeys keys, NameRewriter rewriter, Pacer pacer, boolean still) {
        this.still = still;
        this.rewriter = rewriter;
        this.existence = new KeyExistence(keys, !rewriter.renaming().toNew());
        this.pacer = pacer;
    }

    /** Cuts holders into batches that are on one cluster and whose pages fit the pace's bytes together. */
    void inBatches(List<Holder> holders, int maxKeys, Consumer<List<Holder>> batch) {
        for (int from = 0, to; from < holders.size(); from = to) {
            long bytes = holders.get(from).pageBytes();
            for (to = from + 1; to < Math.min(holders.size(), from + maxKeys); to++) {
                bytes += holders.get(to).pageBytes();
                if (bytes > pacer.batchBytes()
                        || holders.get(to).onTarget() != holders.get(from).onTarget()) {
                    break;
                }
            }
            batch.accept(holders.subList(from, to));
        }
    }

    /** Hands over one page of each unfinished holder at a time, in the batch's order. */
    void read(Cluster cluster, List<Holder> batch, Consumer<List<Page>> round) {
        List<ValueAdapter> scans = new ArrayList<>(batch.size());
        List<Integer> open = new ArrayList<>(batch.size());
        for (Holder holder : batch) {
            open.add(scans.size());
            ValueAdapter scan = holder.pages();
            scans.add(still ? scan.whileStill() : scan);
        }
        while (!open.isEmpty()) {
            pacer.admit(0);
            List<Command> commands = new ArrayList<>(open.size());
            open.forEach(holder -> commands.add(scans.get(holder).next()));
            List<ServerReply> replies = cluster.callAll(commands);
            List<List<Element>> pages = new ArrayList<>(open.size());
            long bytes = 0;
            for (int i = 0; i < open.size(); i++) {
                pages.add(scans.get(open.get(i)).take(replies.get(i)));
                for (Element element : pages.get(i)) {
                    bytes += element.size();
                }
            }
            pacer.spent(bytes);
            round.accept(existence.answering(exists -> edited(open, pages, exists)));
            open.removeIf(holder -> scans.get(holder).isDone());
        }
    }

    private List<Page> edited(List<Integer> holders, List<List<Element>> pages, Predicate<Key> exists) {
        List<Page> edited = new ArrayList<>(pages.size());
        for (int i = 0; i < pages.size(); i++) {
            List<Edit> edits = new ArrayList<>();
            for (Element element : pages.get(i)) {
                Edit edit = Edit.of(element, rewriter, exists);
                if (edit != null) {
                    edits.add(edit);
                }
            }
            edited.add(new Page(holders.get(i), pages.get(i), edits));
        }
        return edited;
    }
}
