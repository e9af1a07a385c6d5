package dev.retag.cli.local;

import java.util.List;

/** One server and its data folder. It can be killed and started again on the same folder. */
public interface Server extends AutoCloseable {
    /** Where servers come from. */
    interface Factory {
        /** What the server program prints for {@code --version}. */
        String version();

        /** Starts a server with these command-line flags, in an empty working folder. */
        Server start(List<String> flags);
    }

    boolean isAlive();

    /** Ends the server with SIGKILL and waits until it is gone. */
    void kill();

    void restart();

    void freeze();

    void thaw();

    String log();

    /** Kills the server and deletes its folder. */
    @Override
    void close();
}
