package dev.retag.proxy.upstream;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One loop's pools, by login. */
public final class SharedPools {
    private static final long LINGER = SECONDS.toNanos(60);

    private final Backend backend;
    private final Map<String, Credentials> newest;
    private final Map<Login, SharedPool> pools = new HashMap<>();

    /** @param newest the last password that the cluster accepted for each user. All loops share it */
    public SharedPools(Backend backend, Map<String, Credentials> newest) {
        this.backend = backend;
        this.newest = newest;
        backend.loop()
                .every(
                        1000,
                        () -> List.copyOf(pools.values()).forEach(pool -> {
                            if (pool.accepted && pool.clients > 0) {
                                pool.connectToAll();
                            }
                            closeIfUnused(pool);
                        }));
    }

    public SharedPool acquire(Login login) {
        SharedPool pool = pools.computeIfAbsent(login, any -> new SharedPool(backend, login, newest));
        pool.clients++;
        return pool;
    }

    public void release(SharedPool pool) {
        pool.clients--;
        pool.idleSince = backend.loop().nanoTime();
        closeIfUnused(pool);
    }

    private void closeIfUnused(SharedPool pool) {
        if (pool.clients == 0 && (!pool.accepted || backend.loop().nanoTime() - pool.idleSince > LINGER)) {
            pools.remove(pool.login());
            pool.close();
        }
    }
}
