package dev.retag.proxy.observe;

/** What a proxy counts, as its metrics describe it. */
public enum Counter {
    COMMANDS("Commands that clients sent"),
    RENAMED("Operations sent under new names"),
    SPLIT("Operations that were split across tags"),
    HELD("Operations that waited at the gate"),
    HELD_MICROSECONDS("Time that operations waited at the gate"),
    REDIRECTS("Operations sent again after MOVED, ASK or TRYAGAIN"),
    ERRORS("Errors that the proxy itself answered with"),
    IN_DOUBT("Operations that may have used a name that was no longer live"),
    FINDINGS("Operations seen that the split would break or change"),
    DISCONNECTS("Clients that were disconnected for a limit or a protocol error");

    private final String help;

    Counter(String help) {
        this.help = help;
    }

    public String help() {
        return help;
    }
}
