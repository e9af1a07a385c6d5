package dev.retag.proxy.jobs;

import dev.retag.client.names.Key;
import dev.retag.client.names.Slots;
import dev.retag.client.protocol.Catalogue;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.client.protocol.Terms;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.JobNames;
import dev.retag.proxy.upstream.Backend;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds, when the proxy starts, the jobs that an earlier release has left with a gate and no entry in the catalogue. */
record EarlierJobs(Backend control) {
    private static final Pattern EPOCH = Pattern.compile("\"epoch\":(\\d{1,18})");

    /** @param required counts whether or not it has a gate */
    Set<String> notIn(Catalogue catalogue, @Nullable String required) {
        Set<String> listed = catalogue.chain().stream().map(CatalogueEntry::job).collect(Collectors.toSet());
        Set<String> found = new TreeSet<>();
        Reply jobs = ask("SMEMBERS", "retag:jobs");
        // With a job in the catalogue this release is in charge, and one node's trouble must not keep a proxy from
        // starting.
        if (!jobs.isError() || (listed.isEmpty() && required == null)) {
            for (Reply job : require(jobs).items()) {
                if (!listed.contains(job.utf8())
                        && !require(ask("HGET", "retag:{" + job.utf8() + "}:gate", "epoch"))
                                .isNil()) {
                    found.add(job.utf8());
                }
            }
        }
        if (required != null && !listed.contains(required)) {
            found.add(required);
        }
        return found;
    }

    /** Such a job's only second witness is the switch mark beside its old names. */
    void refuseIfGoneBack(String job, Terms gate) {
        int slot = JobNames.oldSlots(gate.mapping()).stream().findFirst().orElse(0);
        Reply mark = require(ask("HGET", "retag:{" + Slots.tagOf(slot) + "}:switches", job));
        Matcher epoch = EPOCH.matcher(mark.isNil() ? "" : mark.text());
        if (epoch.find() && Long.parseLong(epoch.group(1)) > gate.epoch()) {
            throw new ProxyException(
                    ProxyException.Kind.REFUSED,
                    "The gate of job " + job
                            + " has gone back to before a switch, through an old snapshot or a failover. Run `retag recover`.");
        }
    }

    private Reply ask(String command, String key, String... more) {
        Request request = Request.of(Stream.concat(Stream.of(command, key), Stream.of(more))
                .map(Request::utf8)
                .toList());
        return control.loop().await(() -> control.askAsProxy(Key.of(key).slot(), request));
    }

    private static Reply require(Reply reply) {
        if (reply.isError()) {
            throw new ProxyException(
                    reply.isError("NOPERM") ? ProxyException.Kind.REFUSED : ProxyException.Kind.UNREACHABLE,
                    "Cannot read the cluster's jobs (" + reply.text()
                            + "). Check the cluster, and the proxy's rights in docs/access.md.");
        }
        return reply;
    }
}
