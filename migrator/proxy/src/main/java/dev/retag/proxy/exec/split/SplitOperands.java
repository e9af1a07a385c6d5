package dev.retag.proxy.exec.split;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.client.names.Key;
import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.exec.Lane;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.journal.JournalWriter;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Location;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Renamer;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.script.Prelude;
import dev.retag.redis.journal.Deferred;
import dev.retag.redis.journal.Header;
import dev.retag.redis.journal.JournalKeys;
import dev.retag.redis.journal.WriterRecord;
import dev.retag.redis.lua.LuaFiles;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Splitting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A command that reads keys of other tags, such as SUNION or COPY, and one whose first key gives to its second. It runs
 * where the key that it writes is, on copies that exist only within its transaction.
 */
public final class SplitOperands {
    /** By MEMORY USAGE. Copying this much stalls each of two nodes for some tens of milliseconds. */
    static final int MAX_BYTES = 8 << 20;

    private static final String COPY = LuaFiles.oneLine(Step.class, "copy.lua");
    private static final String FETCH = COPY + " " + LuaFiles.oneLine(Step.class, "fetch.lua");
    private static final String GIVE = String.join(
            " ",
            "local R, entry, journal = redis, ARGV[1]",
            Prelude.JOURNAL,
            COPY,
            LuaFiles.oneLine(Step.class, "give.lua"));

    private final Executor client;
    private final Statement statement;
    private final Placement keys;
    private final Lane lane;

    /** The key that is written, or else the main one. */
    private final Location destination;

    private final Map<Key, String> copyNames = new LinkedHashMap<>();
    private final List<List<String>> restores = new ArrayList<>();
    private long fetched;

    public SplitOperands(Executor client, Statement statement, Placement keys, Lane lane) {
        this.client = client;
        this.statement = statement;
        this.keys = keys;
        this.lane = lane;
        this.destination = destination(statement, keys);
    }

    static Location destination(Statement statement, Placement keys) {
        List<KeyUse> uses = statement.uses();
        return statement.splitting() == Splitting.TRANSFER
                ? keys.get(1)
                : IntStream.range(0, keys.size())
                        .filter(i -> uses.get(i).writes())
                        .mapToObj(keys::get)
                        .findFirst()
                        .orElse(keys.main());
    }

    static String tooLarge() {
        return "a key of over " + (MAX_BYTES >> 20)
                + " MB would have to be copied to another tag. Give the keys of this command one tag";
    }

    public CompletableFuture<Reply> run() {
        boolean gives = destination.place() != keys.place();
        CompletableFuture<Reply> allowed = Futures.unlessError(
                Futures.unlessError(
                        SplitRights.require(client, SplitRights.Need.COPIES),
                        ok -> SplitRights.require(client, SplitRights.Need.JOURNAL)),
                ok -> SplitRights.checkFirst(client, gives ? checks() : List.of()));
        return Futures.unlessError(
                        allowed,
                        ok -> statement.splitting() == Splitting.TRANSFER
                                ? transfer()
                                : Futures.unlessError(fetchAll(), all -> gives ? giveOperands() : runOnCopies()))
                .thenApply(reply -> reply.isError() && reply.text().contains("RETAG_TOO_LARGE")
                        ? client.refuse(statement.title(), tooLarge())
                        : reply);
    }

    /** The command itself, and what will write its destination. */
    private List<List<String>> checks() {
        String live = Naming.text(destination.live());
        List<String> own = SplitRights.outline(client.services().commands(), statement.withKeys(List.of(keys.live())));
        return switch (statement.spec().name()) {
            case "rename" -> List.of(own, List.of("PEXPIREAT", live, "0"));
            case "smove" -> List.of(own, List.of("SADD", live, "0"));
            case "lmove", "rpoplpush" -> List.of(own, List.of(push(), live, "0"));
            default -> List.of(own);
        };
    }

    private String push() {
        return statement.request().is(4, "right") ? "RPUSH" : "LPUSH";
    }

    private CompletableFuture<Reply> fetchAll() {
        return Futures.allOk(keys.byPlace().entrySet().stream()
                .filter(group -> group.getKey() != destination.place() && group.getKey() != keys.place())
                .map(group -> fetch(
                        group.getValue().stream().map(keys::get).distinct().toList()))
                .toList());
    }

    private CompletableFuture<Reply> fetch(List<Location> operands) {
        List<String> words = new ArrayList<>(List.of("EVAL", FETCH, Integer.toString(operands.size())));
        operands.forEach(key -> words.add(Naming.text(key.live())));
        words.add(Integer.toString(MAX_BYTES));
        Placement these = Placement.of(
                keys.naming(), operands.stream().map(Location::asked).toArray(Key[]::new));
        return Futures.unlessError(
                Step.admitted(these, false, false, Step.command(words)).run(client, lane), reply -> {
                    fetched += reply.size();
                    if (fetched > client.services().limits().frameBytes()) {
                        return completedFuture(Reply.error("RETAG_TOO_LARGE"));
                    }
                    List<Reply> copies = reply.items();
                    for (int i = 0; i < operands.size(); i++) {
                        String name = copyNames.computeIfAbsent(
                                operands.get(i).asked(),
                                any -> JournalKeys.scratch(destination.place(), "fetched" + copyNames.size()));
                        if (!copies.get(2 * i).text().isEmpty()) {
                            restores.add(List.of(
                                    "RESTORE",
                                    name,
                                    copies.get(2 * i + 1).text(),
                                    copies.get(2 * i).text(),
                                    "REPLACE",
                                    "ABSTTL"));
                        }
                    }
                    return completedFuture(Reply.OK);
                });
    }

    /** The copies, the command, and their removal. */
    private List<List<String>> onCopies() {
        List<List<String>> commands = new ArrayList<>(restores);
        commands.add(statement
                .withKeys(keys.all().stream()
                        .map(key -> copyNames.containsKey(key.asked())
                                ? Naming.key(copyNames.get(key.asked()))
                                : key.live())
                        .toList())
                .words());
        commands.add(
                Stream.concat(Stream.of("UNLINK"), copyNames.values().stream()).toList());
        return commands;
    }

    /** A copy from another cluster is tried alone first: an older server refuses it, and the command would run without it. */
    private CompletableFuture<Reply> runOnCopies() {
        List<List<String>> commands = onCopies();
        List<List<String>> trial = new ArrayList<>(commands);
        trial.remove(commands.size() - 2);
        boolean oneCluster = keys.all().stream().allMatch(key -> key.isOnTarget() == destination.isOnTarget());
        return Futures.unlessError(
                        oneCluster ? completedFuture(Reply.OK) : transaction(trial),
                        ok -> Futures.unlessError(transaction(commands), exec -> {
                            client.services().countSplit();
                            return completedFuture(exec.items().get(commands.size() - 2));
                        }))
                .thenApply(reply -> reply.isError() ? Renamer.error(reply, keys) : reply);
    }

    private CompletableFuture<Reply> transaction(List<List<String>> commands) {
        List<Request> requests = commands.stream().map(Request::of).toList();
        Lane way = lane == Lane.SHARED ? client.connections().lane(true, fetched) : lane;
        return Step.admitted(
                        keys,
                        false,
                        statement.writes(),
                        (to, asking, multi, last) -> multi.send(to, asking, requests, last))
                .run(client, way)
                .thenApply(exec -> exec.isError() ? exec : Reply.merge(exec.items(), all -> exec));
    }

    /** The main tag's operands are read in the step that journals the command, so its results arrive in their order. */
    private CompletableFuture<Reply> giveOperands() {
        List<Location> given = keys.all().stream()
                .filter(key -> key.place() == keys.place())
                .distinct()
                .toList();
        for (int i = 0; i < given.size(); i++) {
            copyNames.put(given.get(i).asked(), JournalKeys.scratch(destination.place(), "given") + i);
        }
        String far = Header.key(destination.place(), destination.live());
        List<List<String>> commands = onCopies();
        String text = Deferred.write(IntStream.range(0, commands.size())
                .mapToObj(i -> new Deferred(far, i < restores.size(), commands.get(i)))
                .toList());
        return give(
                given,
                List.of("operands", text),
                (reply, result) -> result.replies().get(result.replies().size() - 2));
    }

    /** The destination's type is read first. On a server an element is not taken if it has nowhere to go. */
    private CompletableFuture<Reply> transfer() {
        Request request = statement.request();
        List<Location> source = List.of(keys.get(0));
        if (request.is(0, "rename")) {
            return give(source, List.of("rename"), (reply, result) -> reply);
        }
        if (request.is(0, "lmove") && !(request.word(3) + " " + request.word(4)).matches("(left|right) (left|right)")) {
            return completedFuture(Reply.error("ERR syntax error"));
        }
        return Futures.unlessError(
                client.run(Request.of("TYPE", Naming.text(destination.asked()))),
                type -> give(
                        source,
                        request.is(0, "smove")
                                ? List.of("smove", request.text(3), "", type.text())
                                : List.of("lmove", request.is(3, "left") ? "LPOP" : "RPOP", push(), type.text()),
                        (reply, result) -> reply));
    }

    /** @param what the first and the last arguments of give.lua */
    private CompletableFuture<Reply> give(
            List<Location> sources, List<String> what, BiFunction<Reply, Landing.Result, Reply> answer) {
        JournalWriter journal = client.services().journal();
        int place = keys.place();
        JournalWriter.NewEntry entry = journal.open(place, List.of(), WriterRecord.ANY_COMMANDS);
        List<String> words = new ArrayList<>(List.of(
                "EVAL",
                GIVE,
                Integer.toString(3 + sources.size()),
                JournalKeys.journal(place),
                JournalKeys.commands(place, entry.header().id()),
                JournalKeys.scratch(place, "renamed")));
        sources.forEach(key -> words.add(Naming.text(key.live())));
        words.addAll(List.of(
                entry.forScript(SplitRights.forScript(checks())),
                what.get(0),
                Header.key(destination.place(), destination.live()),
                JournalKeys.scratch(destination.place(), "given"),
                Integer.toString(MAX_BYTES)));
        words.addAll(what.subList(1, what.size()));
        boolean[] sent = {false};
        return Step.admitted(keys, false, true, Step.command(words))
                .then(reply -> {
                    sent[0] = true;
                    return reply.isError()
                            ? Landing.afterError(client, entry, reply, lane)
                            : Landing.landReported(
                                            client, entry, reply.items().get(1).items(), lane)
                                    .thenApply(result -> result.error() != null
                                            ? result.error()
                                            : answer.apply(reply.items().get(0), result));
                })
                .run(client, lane == Lane.SHARED ? client.connections().lane(true, fetched) : lane)
                .thenApply(reply -> {
                    if (!sent[0]) {
                        journal.cancel(entry);
                    }
                    return reply.isError() ? Renamer.error(reply, keys) : reply;
                });
    }
}
