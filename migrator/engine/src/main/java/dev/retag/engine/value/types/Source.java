package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.Reply;
import dev.retag.engine.redis.wire.Script;
import java.util.List;

/** The key that is being read in chunks. An error that shows it has gone or changed type is a {@link Chunks.Changed}. */
public final class Source {
    private static final Script RANGE = Script.load(Source.class, "range.lua");
    private static final List<String> SIGNS_OF_CHANGE = List.of("WRONGTYPE", "NOGROUP", "no such key");

    private final Commands db;
    private final Key key;
    private boolean mayRunScripts = true;

    public Source(Commands db, Key key) {
        this.db = db;
        this.key = key;
    }

    static void expect(boolean unchanged) {
        if (!unchanged) {
            throw new Chunks.Changed();
        }
    }

    /** Older servers bury a failed command's error in the script's, so the whole text is searched. */
    public static Reply checked(Reply reply) {
        expect(!reply.isError() || SIGNS_OF_CHANGE.stream().noneMatch(reply.error()::contains));
        return reply.orThrow();
    }

    public Key key() {
        return key;
    }

    /** Runs {@code name key arguments}. */
    public Reply ask(String name, Object... arguments) {
        Command command = Command.of(name, key);
        for (Object argument : arguments) {
            command.add(argument);
        }
        return call(command);
    }

    public Reply call(Command command) {
        return checked(attempt(command));
    }

    /** An error reply is returned. */
    public Reply attempt(Command command) {
        return db.callAll(List.of(command)).get(0);
    }

    public List<Reply> callAll(List<Command> commands) {
        return commands.isEmpty()
                ? List.of()
                : db.callAll(commands).stream().map(Source::checked).toList();
    }

    List<Reply> listPage(long from, int step, int count) {
        return page(RANGE.on(List.of(key), "LRANGE", from), step, count, "LRANGE", from, from + count - 1);
    }

    public List<Reply> streamPage(String from, int step, int count) {
        return page(RANGE.on(List.of(key), "XRANGE", from), step, count, "XRANGE", from, "+", "COUNT", count);
    }

    /** A user who may only read gets pages by the plain command, sized by the elements before them. */
    private List<Reply> page(Command script, int step, int count, String plain, Object... arguments) {
        if (mayRunScripts) {
            Reply reply = attempt(script.add(Math.min(step, count)).add(count).add(PageSize.BYTES));
            if (!reply.isError("NOPERM")) {
                return checked(reply).items();
            }
            mayRunScripts = false;
        }
        return ask(plain, arguments).items();
    }
}
