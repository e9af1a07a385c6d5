package dev.retag.it.benchmark;

import static dev.retag.it.benchmark.BareConnection.word;

import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;

/** The CLIENT TRACKING connection of {@link BareJob} to one node. It reads each invalidation and does nothing with it. */
final class BareFeed {
    private static final byte[] PONG = word("PONG");

    private final BareConnection node;
    private final Semaphore pongs = new Semaphore(0);

    BareFeed(int port, String prefix, Executor threads) throws IOException {
        node = new BareConnection(port);
        node.queue("HELLO", 3)
                .queue("CLIENT", "TRACKING", "ON", "BCAST", "PREFIX", prefix)
                .flush();
        threads.execute(this::listen);
    }

    /** Returns once every earlier write has been reported. A server sends invalidations after replies, hence two PINGs. */
    synchronized void barrier() throws IOException {
        for (int ping = 0; ping < 2; ping++) {
            node.queue("PING").flush();
            pongs.acquireUninterruptibly();
        }
    }

    private void listen() {
        try {
            while (true) {
                if (node.read() instanceof byte[] reply && Arrays.equals(reply, PONG)) {
                    pongs.release();
                }
            }
        } catch (IOException e) {
            e.printStackTrace();
            System.exit(1);
        }
    }
}
