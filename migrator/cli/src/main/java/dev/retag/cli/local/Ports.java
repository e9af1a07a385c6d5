package dev.retag.cli.local;

import dev.retag.engine.RetagException;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The ports of one local cluster. A TCP port looks free until its server has started, and again while that server is
 * down, so each is claimed against other clusters, in any process, by holding the UDP port of the same number.
 */
final class Ports implements AutoCloseable {
    private static final int BUS_OFFSET = 10_000;

    private final List<DatagramSocket> claims = new ArrayList<>();

    /** Both the port and its bus port lie below the range that outgoing connections draw from. */
    int claim() {
        for (int attempt = 0; attempt < 1000; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(10_000, 20_000);
            if (tryClaim(port)) {
                return port;
            }
        }
        throw RetagException.failed("Cannot listen on " + LocalCluster.HOST + " between ports 10000 and 30000.");
    }

    @Override
    public void close() {
        claims.forEach(DatagramSocket::close);
        claims.clear();
    }

    private boolean tryClaim(int port) {
        try (ServerSocket client = new ServerSocket();
                ServerSocket bus = new ServerSocket()) {
            claims.add(new DatagramSocket(new InetSocketAddress(LocalCluster.HOST, port)));
            client.bind(new InetSocketAddress(LocalCluster.HOST, port));
            bus.bind(new InetSocketAddress(LocalCluster.HOST, port + BUS_OFFSET));
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
