package dev.retag.it.benchmark;

import static dev.retag.it.benchmark.BareConnection.word;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.retag.client.names.Slots;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/**
 * The floor under {@code migrate}'s time: the commands that a safe move cannot do without, from a client that does
 * nothing else. Under CLIENT TRACKING it lists every name before it writes. It then sends MEMORY USAGE, DUMP and
 * PEXPIRETIME, retag's own script for a copy and its receipt, and the read-back. {@link BareCleanup} deletes.
 *
 * <p>It is not safe itself: it checks no name, decodes no value, ignores the invalidations, and knows only the
 * benchmark's small keys on Redis 7.0 or 7.2. Its argument is the port of the tag's node.
 */
final class BareJob {
    private static final String TAG = "{tenant:42}";
    private static final byte[] OLD = word(TAG + ":order:");
    private static final byte[] NEW = word("{tenant:42:order:");
    private static final int WORKERS = 6;
    private static final int WINDOW = 1_000_000;
    private static final int BATCH = 2_000;
    private static final int KEYS_A_HASH = 80;
    private static final byte[] RECEIPT = new byte[19];
    private static final byte[] DUMP = word("DUMP");
    private static final byte[] DEADLINE = word("PEXPIRETIME");
    private static final byte[] MEMORY = word("MEMORY");
    private static final byte[] USAGE = word("USAGE");
    static final byte[] EVALSHA = word("EVALSHA");
    static final byte[] NO_FENCE = word(Long.MAX_VALUE);

    private record Move(byte[] old, byte[] renamed, int slot) {}

    private record Value(byte[] payload, long deadline) {}

    private interface Work {
        void run(int worker, BareConnection[] nodes) throws IOException;
    }

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<BareConnection[]> connections = new ArrayList<>();
    private final List<Integer> ports = new ArrayList<>();
    private final int[] nodeOfSlot = new int[Slots.COUNT];
    private final List<BareFeed> feeds = new ArrayList<>();
    private final BareConnection lister;
    private final int hashesASlot;
    private byte[] create = {};

    /** The source is node 0. */
    private BareJob(int port) throws IOException {
        lister = new BareConnection(port);
        ports.add(port);
        for (Object item : (Object[]) lister.queue("CLUSTER", "SLOTS").flush().read()) {
            Object[] range = (Object[]) item;
            int owner = number(((Object[]) range[2])[1]);
            if (!ports.contains(owner)) {
                ports.add(owner);
            }
            Arrays.fill(nodeOfSlot, number(range[0]), number(range[1]) + 1, ports.indexOf(owner));
        }
        hashesASlot = 1 + number(lister.queue("DBSIZE").flush().read()) / Slots.COUNT / KEYS_A_HASH;
    }

    public static void main(String[] arguments) throws Exception {
        BareJob job = new BareJob(Integer.parseInt(arguments[0]));
        try {
            job.connect();
            job.copyAll();
            job.deleteAll();
        } catch (Exception e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }

    private void connect() throws IOException {
        for (int port : ports) {
            create = load(new BareConnection(port), "state/fence.lua", "keyspace/create.lua");
            feeds.add(new BareFeed(port, "{tenant:42", threads));
        }
        while (connections.size() < WORKERS) {
            BareConnection[] nodes = new BareConnection[ports.size()];
            for (int i = 0; i < nodes.length; i++) {
                nodes[i] = new BareConnection(ports.get(i));
            }
            connections.add(nodes);
        }
    }

    private void copyAll() throws Exception {
        List<Future<Boolean>> running = List.of();
        String cursor = "0";
        do {
            List<List<byte[]>> bySlot = new ArrayList<>();
            IntStream.range(0, Slots.COUNT).forEach(slot -> bySlot.add(new ArrayList<>()));
            int listed = 0;
            do {
                Object[] page = scan(cursor);
                cursor = new String((byte[]) page[0], US_ASCII);
                for (Object name : (Object[]) page[1]) {
                    bySlot.get(Slots.of(renamed((byte[]) name))).add((byte[]) name);
                    listed++;
                }
            } while (listed < WINDOW && !cursor.equals("0"));
            if (running.isEmpty()) {
                listToCheck(cursor);
            }
            await(running);
            running = copyWindow(bySlot);
        } while (!cursor.equals("0"));
        await(running);
    }

    /** Nothing may be written until every name has been seen. The first window's names have been. */
    private void listToCheck(String from) throws IOException {
        for (String cursor = from; !cursor.equals("0"); ) {
            cursor = new String((byte[]) scan(cursor)[0], US_ASCII);
        }
    }

    private Object[] scan(String cursor) throws IOException {
        return (Object[]) lister.queue("SCAN", cursor, "MATCH", TAG + ":order:*", "COUNT", BATCH)
                .flush()
                .read();
    }

    /** Each batch takes slots from all over the range, which keeps every node busy. */
    private List<Future<Boolean>> copyWindow(List<List<byte[]>> bySlot) {
        int batches = 1 + bySlot.stream().mapToInt(List::size).sum() / BATCH;
        return start((worker, nodes) -> {
            for (int batch = worker; batch < batches; batch += WORKERS) {
                List<Move> moves = new ArrayList<>();
                for (int slot = batch; slot < Slots.COUNT; slot += batches) {
                    for (byte[] old : bySlot.set(slot, List.of())) {
                        moves.add(new Move(old, renamed(old), slot));
                    }
                }
                copy(moves, nodes);
            }
        });
    }

    private void copy(List<Move> moves, BareConnection[] nodes) throws IOException {
        BareConnection source = nodes[0];
        moves.forEach(move -> source.command(3).add(MEMORY).add(USAGE).add(move.old));
        source.flush().skip(moves.size());
        moves.forEach(move -> ask(source, move.old));
        source.flush();
        List<Value> values = new ArrayList<>(moves.size());
        for (int i = 0; i < moves.size(); i++) {
            values.add(value(source));
        }
        int[] scripts = new int[nodes.length];
        for (int from = 0, to = 0; from < moves.size(); from = to) {
            while (to < moves.size() && moves.get(to).slot == moves.get(from).slot) {
                to++;
            }
            int node = nodeOfSlot[moves.get(from).slot];
            create(nodes[node], moves.subList(from, to), values.subList(from, to));
            scripts[node]++;
        }
        moves.forEach(move -> ask(nodes[nodeOfSlot[move.slot]], move.renamed));
        for (BareConnection node : nodes) {
            node.flush();
        }
        for (int i = 0; i < nodes.length; i++) {
            nodes[i].skip(scripts[i]);
        }
        for (int i = 0; i < moves.size(); i++) {
            Value copy = value(nodes[nodeOfSlot[moves.get(i).slot]]);
            if (!Arrays.equals(copy.payload, values.get(i).payload) || copy.deadline != values.get(i).deadline) {
                throw new IOException("a copy differs: " + new String(moves.get(i).renamed, US_ASCII));
            }
        }
    }

    /** The arguments are those of create.lua. A slot's receipts are spread over its hashes in equal runs. */
    private void create(BareConnection node, List<Move> moves, List<Value> values) {
        int keys = moves.size();
        int runs = Math.min(hashesASlot, keys);
        node.command(6 + 2 * runs + 5 * keys).add(EVALSHA).add(create).add(word(runs + keys));
        for (int run = 0; run < runs; run++) {
            node.add(word(receipts(moves.get(0).slot, run)));
            moves.subList(run * keys / runs, (run + 1) * keys / runs).forEach(move -> node.add(move.renamed));
        }
        node.add(NO_FENCE).add(DUMP).add(new byte[0]);
        for (int run = 0; run < runs; run++) {
            int from = run * keys / runs;
            int to = (run + 1) * keys / runs;
            node.add(word(to - from));
            for (Value value : values.subList(from, to)) {
                node.add(word(Math.max(0, value.deadline))).add(value.payload);
            }
            for (Move move : moves.subList(from, to)) {
                node.add(Arrays.copyOfRange(move.old, move.old.length - 10, move.old.length))
                        .add(RECEIPT);
            }
        }
    }

    private void deleteAll() throws Exception {
        int slot = Slots.of(word(TAG));
        byte[] script = load(lister, "state/fence.lua", "keyspace/discard.lua", "keyspace/delete.lua");
        List<BareCleanup> cleanups = new ArrayList<>();
        while (cleanups.size() < WORKERS) {
            cleanups.add(new BareCleanup(ports.get(0), feeds.get(0), script, slot));
        }
        while (true) {
            List<byte[]> names = Arrays.stream((Object[]) lister.queue("CLUSTER", "GETKEYSINSLOT", slot, 4 * BATCH)
                            .flush()
                            .read())
                    .map(byte[].class::cast)
                    .filter(name -> Arrays.mismatch(name, OLD) == OLD.length)
                    .toList();
            if (names.isEmpty()) {
                break;
            }
            await(start((worker, nodes) -> cleanups.get(worker)
                    .delete(names.subList(worker * names.size() / WORKERS, (worker + 1) * names.size() / WORKERS))));
        }
        lister.queue("UNLINK", BareCleanup.markIn(slot)).flush().skip(1);
        await(start((worker, nodes) -> {
            int[] sent = new int[nodes.length];
            for (int target = worker; target < Slots.COUNT; target += WORKERS) {
                for (int hash = 0; hash < hashesASlot; hash++) {
                    nodes[nodeOfSlot[target]].queue("UNLINK", receipts(target, hash));
                    sent[nodeOfSlot[target]]++;
                }
            }
            for (int i = 0; i < nodes.length; i++) {
                nodes[i].flush().skip(sent[i]);
            }
        }));
    }

    private List<Future<Boolean>> start(Work work) {
        return IntStream.range(0, WORKERS)
                .mapToObj(worker -> threads.submit(() -> {
                    work.run(worker, connections.get(worker));
                    return true;
                }))
                .toList();
    }

    private static void await(List<Future<Boolean>> running) throws Exception {
        for (Future<Boolean> work : running) {
            work.get();
        }
    }

    private static byte[] renamed(byte[] old) {
        int colon = OLD.length;
        while (old[colon] != ':') {
            colon++;
        }
        int id = colon - OLD.length;
        byte[] name = Arrays.copyOf(NEW, NEW.length + id + 1 + old.length - colon);
        System.arraycopy(old, OLD.length, name, NEW.length, id);
        name[NEW.length + id] = '}';
        System.arraycopy(old, colon, name, NEW.length + id + 1, old.length - colon);
        return name;
    }

    private static String receipts(int slot, int hash) {
        return "retag:{" + Slots.tagOf(slot) + "}:bare:" + hash;
    }

    private static void ask(BareConnection node, byte[] name) {
        node.command(2).add(DUMP).add(name).command(2).add(DEADLINE).add(name);
    }

    private static Value value(BareConnection node) throws IOException {
        return new Value((byte[]) node.read(), (Long) node.read());
    }

    private static int number(Object reply) {
        return ((Long) reply).intValue();
    }

    /** Loads the script that these files of retag's make together, and returns its digest. */
    private static byte[] load(BareConnection node, String... files) throws IOException {
        StringBuilder text = new StringBuilder();
        for (String file : files) {
            try (InputStream in = BareJob.class.getResourceAsStream("/dev/retag/engine/" + file)) {
                text.append(new String(in.readAllBytes(), US_ASCII));
            }
        }
        return (byte[]) node.queue("SCRIPT", "LOAD", text).flush().read();
    }
}
