package dev.retag.redis.split;

import java.util.Locale;
import java.util.stream.Stream;

/** Why a key must be in its operation's main tag, even if the plan calls it independent. */
public enum Tie {
    NONE(""),
    WATCHED("WATCH guards a transaction only on its own node"),
    REPLY_USED("the script uses a reply about the key, or reads it"),
    SOURCE("the key that gives must be in the main tag"),
    BLOCKS("a blocking command waits on one node"),
    ALL_OR_NOTHING("the command decides by all of its keys at once"),
    NESTED("inside MULTI, each command must stay in one tag"),
    PATTERN("a BY or GET pattern reads its keys on the node that sorts"),
    UNREADABLE("the proxy cannot see what the function or script does with its keys"),
    UNKNOWN(
            "it is not known how the keys are used, which for a script takes its text. A proxy that runs it finds that out");

    private final String reason;

    Tie(String reason) {
        this.reason = reason;
    }

    /** A clause that can follow "because". */
    public String reason() {
        return reason;
    }

    /** As a stored finding spells it. */
    public String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public static Tie parse(String word) {
        return Stream.of(values())
                .filter(tie -> tie.word().equals(word))
                .findFirst()
                .orElse(UNKNOWN);
    }
}
