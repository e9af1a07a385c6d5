package dev.retag.proxy.observe;

import dev.retag.client.names.Key;
import dev.retag.client.protocol.Sighting;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.JobNames;
import dev.retag.proxy.upstream.Backend;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores sightings with their jobs, from the control loop. */
public final class FindingWriter implements SightingSink {
    private static final Logger LOG = LoggerFactory.getLogger(FindingWriter.class);
    private static final int MAX_UNSENT = 1000;
    private static final int BATCH = 100;

    private record Field(String job, String name) {}

    private final String by;
    private final Backend control;
    private final Map<Field, String> unsent = new ConcurrentHashMap<>();
    private final Set<String> sending = new HashSet<>();
    private boolean warned;

    public FindingWriter(String proxyId, Backend control) {
        this.by = "the proxy " + proxyId;
        this.control = control;
        control.loop().every(500, this::send);
    }

    @Override
    public void add(JobNames job, Sighting sighting) {
        if (unsent.size() < MAX_UNSENT) {
            unsent.put(
                    new Field(job.job(), sighting.field(job.mapping())),
                    sighting.value(by, System.currentTimeMillis()));
            control.loop().execute(this::send);
        }
    }

    private void send() {
        unsent.keySet().stream()
                .map(Field::job)
                .distinct()
                .filter(sending::add)
                .toList()
                .forEach(this::send);
    }

    private void send(String job) {
        Map<Field, String> batch = unsent.entrySet().stream()
                .filter(entry -> entry.getKey().job().equals(job))
                .limit(BATCH)
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        String hash = Sighting.hashOf(job);
        List<String> words = new ArrayList<>(List.of("EVAL", Sighting.SCRIPT, "1", hash));
        batch.forEach((field, value) -> words.addAll(List.of(field.name(), value)));
        Request request = Request.of(words.stream().map(Request::utf8).toList());
        Futures.then(control.askAsProxy(Key.of(hash).slot(), request), reply -> {
            sending.remove(job);
            if (!reply.isError()) {
                batch.forEach(unsent::remove);
                send();
            } else if (!warned) {
                LOG.warn("Cannot store a finding with the job yet: {}", reply.text());
            }
            warned = reply.isError();
        });
    }
}
