package dev.retag.proxy.exec;

/** The client's socket, as its pipeline sees it. */
public interface ClientSide {
    /** The address that it connects from, without the port. */
    default String host() {
        return "";
    }

    /** Gives the next command that has come to {@link Pipeline#admit}. False if there is none. */
    boolean offerNext();

    void write(byte[] bytes, int from, int to);

    /** Whether so many replies are unread that no more should be made. */
    boolean isCongested();

    /** The pipeline has moved on, or its memory has changed. */
    void onChange();

    /** Takes no more commands, and closes after the replies that are owed. */
    void quit();

    void disconnect(String why);

    /** Who the client is, for an operator. */
    String describe();
}
