package dev.retag.engine.redis.wire;

/** The servers' clocks, as far as this process has sampled them. */
public interface ServerClocks {
    /** Unix milliseconds that the node's clock had already reached at a past {@link System#nanoTime()}. */
    long timeReached(ServerNode node, long nanoTime);
}
