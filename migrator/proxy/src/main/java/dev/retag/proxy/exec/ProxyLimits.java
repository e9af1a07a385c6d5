package dev.retag.proxy.exec;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/**
 * What the proxy will hold, sized to its heap and its file descriptors.
 *
 * @param frameBytes the largest command or transaction, and the largest reply that cannot be streamed
 * @param bufferBytes all clients' buffers together; past it the client with the most is disconnected
 * @param scriptBytes the remembered scripts
 * @param maxWait how long a command may wait for a hold or a node
 */
public record ProxyLimits(int frameBytes, long bufferBytes, long scriptBytes, int clients, Duration maxWait) {
    private static final int SPARE_DESCRIPTORS = 64;
    private static final long HEAP_PER_CLIENT = 8 * 1024;

    /** A quarter of the file descriptors is kept for connections to the nodes. */
    public static ProxyLimits forThisProcess() {
        long heap = Runtime.getRuntime().maxMemory();
        long descriptors = ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getMaxFileDescriptorCount() - unix.getOpenFileDescriptorCount()
                : Long.MAX_VALUE;
        return new ProxyLimits(
                (int) Math.min(heap / 16, 512 << 20),
                heap / 3,
                heap / 8,
                (int) Math.min(heap / HEAP_PER_CLIENT, Math.max(4, descriptors - SPARE_DESCRIPTORS) / 4 * 3),
                Duration.ofSeconds(30));
    }
}
