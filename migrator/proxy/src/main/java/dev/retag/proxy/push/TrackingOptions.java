package dev.retag.proxy.push;

import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Naming;
import dev.retag.redis.Glob;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The options of CLIENT TRACKING ON. */
public record TrackingOptions(long redirect, Set<String> flags, List<String> prefixes) {
    /** Throws {@link IllegalArgumentException} with the server's words. {@code now} is what is in force. */
    public static TrackingOptions read(Request request, @Nullable TrackingOptions now) {
        long redirect = 0;
        List<String> prefixes = new ArrayList<>(now == null ? List.of() : now.prefixes);
        Set<String> flags = new LinkedHashSet<>();
        int known = prefixes.size();
        for (int at = 3; at < request.size(); at++) {
            if (request.is(at, "redirect") && at + 1 < request.size()) {
                require(redirect == 0, "A client can only redirect to a single other client");
                redirect = request.count(++at);
            } else if (request.is(at, "prefix") && at + 1 < request.size()) {
                prefixes.add(request.text(++at));
            } else {
                require(Set.of("bcast", "noloop", "optin", "optout").contains(request.word(at)), "syntax error");
                flags.add(request.word(at));
            }
        }
        require(request.is(2, "on"), "syntax error");
        TrackingOptions next = new TrackingOptions(
                redirect, flags, prefixes.stream().distinct().toList());
        require(prefixes.size() == known || next.has("bcast"), "PREFIX option requires BCAST mode to be enabled");
        require(
                now == null || now.has("bcast") == next.has("bcast"),
                "You can't switch BCAST mode on/off before disabling tracking for this client, and then re-enabling it with a different mode.");
        require(
                !next.has("bcast") || !(next.has("optin") || next.has("optout")),
                "OPTIN and OPTOUT are not compatible with BCAST");
        require(!(next.has("optin") && next.has("optout")), "You can't use both OPTIN and OPTOUT");
        require(
                now == null || !((now.has("optin") && next.has("optout")) || (now.has("optout") && next.has("optin"))),
                "You can't switch OPTIN/OPTOUT mode before disabling tracking for this client, and then re-enabling it with a different mode.");
        for (int i = known; i < prefixes.size(); i++) {
            for (int other = 0; other < prefixes.size(); other++) {
                require(
                        other == i
                                || (other >= known && other < i)
                                || !Glob.overlap(prefixes.get(i), prefixes.get(other)),
                        "Prefix '" + prefixes.get(i) + "' overlaps with "
                                + (other < known ? "an existing" : "another provided") + " prefix '"
                                + prefixes.get(other) + "'. Prefixes for a single client must not overlap.");
            }
        }
        return next;
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException("ERR " + otherwise);
        }
    }

    public boolean has(String flag) {
        return flags.contains(flag);
    }

    /** What the nodes are to broadcast. They refuse prefixes that overlap, so one that another begins with stands for both. */
    List<String> storedPrefixes(Naming naming) {
        List<String> stored =
                prefixes.stream().map(naming::storedPrefix).distinct().toList();
        return stored.stream()
                .filter(prefix -> stored.stream().noneMatch(other -> !other.equals(prefix) && prefix.startsWith(other)))
                .toList();
    }
}
