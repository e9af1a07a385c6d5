package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.List;

/** The key that is being read in chunks. An error that shows it has gone or changed type is a {@link Chunks.Changed}. */
public final class Source {

    private static final List<String> SIGNS_OF_CHANGE = List.of("WRONGTYPE", "NOGROUP", "no such key");

    private final Commands db;
    private final Key key;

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
    static boolean showsChange(ServerReply reply) {
        return reply.isError() && SIGNS_OF_CHANGE.stream().anyMatch(reply.error()::contains);
    }

    public static ServerReply checked(ServerReply reply) {
        expect(!showsChange(reply));
        return reply.orThrow();
    }

    public Key key() {
        return key;
    }

    /** Runs {@code name key arguments}. */
    public ServerReply ask(String name, Object... arguments) {
        Command command = Command.of(name, key);
        for (Object argument : arguments) {
            command.add(argument);
        }
        return call(command);
    }

    public ServerReply call(Command command) {
        return checked(attempt(command));
    }

    /** An error reply is returned. */
    public ServerReply attempt(Command command) {
        return db.callAll(List.of(command)).get(0);
    }

    public List<ServerReply> callAll(List<Command> commands) {
        return commands.isEmpty()
                ? List.of()
                : db.callAll(commands).stream().map(Source::checked).toList();
    }
}
