package dev.retag.proxy.upstream;

import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import java.util.ArrayList;
import java.util.List;

/** What a connection is set up with. Clients that agree on all of it can share connections. */
public record Login(Credentials credentials, int protocol, int database, boolean noTouch) {
    /** What a new client has. */
    public static final Login INITIAL = new Login(Credentials.NONE, 2, 0, false);

    public Login withCredentials(Credentials others) {
        return new Login(others, protocol, database, noTouch);
    }

    public Login withProtocol(int version) {
        return new Login(credentials, version, database, noTouch);
    }

    public Login withDatabase(int index) {
        return new Login(credentials, protocol, index, noTouch);
    }

    public Login withNoTouch(boolean on) {
        return new Login(credentials, protocol, database, on);
    }

    /** The server's refusal of this login, as a client that sent no password expects it. */
    public Reply explain(Reply refusal) {
        return refusal.isError("WRONGPASS") && credentials.equals(Credentials.NONE)
                ? Reply.error("NOAUTH Authentication required.")
                : refusal;
    }

    /** The HELLO that logs in, followed by these options. */
    public Request hello(String... options) {
        List<String> words = new ArrayList<>(
                List.of("HELLO", Integer.toString(protocol), "AUTH", credentials.user(), credentials.password()));
        words.addAll(List.of(options));
        return Request.of(words);
    }

    /** The commands that follow the HELLO. */
    List<Request> settings() {
        List<Request> settings = new ArrayList<>();
        if (database != 0) {
            settings.add(Request.of("SELECT", Integer.toString(database)));
        }
        if (noTouch) {
            settings.add(Request.of("CLIENT", "NO-TOUCH", "ON"));
        }
        return settings;
    }
}
