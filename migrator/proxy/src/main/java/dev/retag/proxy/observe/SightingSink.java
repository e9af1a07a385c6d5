package dev.retag.proxy.observe;

import dev.retag.client.protocol.Sighting;
import dev.retag.proxy.route.JobNames;

/** Where the proxy's findings go. */
public interface SightingSink {
    /** Any thread may call it. */
    void add(JobNames job, Sighting sighting);
}
