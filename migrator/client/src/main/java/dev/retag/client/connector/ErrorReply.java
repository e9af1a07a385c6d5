package dev.retag.client.connector;

/** An error that a server replied with, on a connection that is still good. */
public final class ErrorReply extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String reply;

    /** Takes the server's own words, such as {@code MOVED 3999 10.0.0.7:6379}. */
    public ErrorReply(String reply) {
        super(reply);
        this.reply = reply;
    }

    boolean is(String code) {
        return reply.startsWith(code + " ");
    }

    /** Whether the user lacks a right, which trying again cannot cure. */
    public boolean isDenial() {
        return is("NOPERM") || is("NOAUTH") || is("WRONGPASS");
    }

    /** Where a MOVED or ASK points. */
    String address() {
        return reply.substring(reply.lastIndexOf(' ') + 1);
    }
}
