package dev.retag.proxy.route;

import dev.retag.proxy.resp.Reply;
import java.util.regex.Pattern;

/**
 * Whether a script or a function may run away. A node answers BUSY on every connection but the script's, so such a one
 * must not share its connection. Any thread may use it.
 */
public final class RunRecord {
    private static final Pattern LOOP = Pattern.compile("\\b(while|repeat|for|function)\\b");

    private volatile boolean ends;
    private volatile boolean killed;

    RunRecord(boolean mayLoop) {
        ends = !mayLoop;
    }

    static RunRecord of(String source) {
        return new RunRecord(LOOP.matcher(source).find());
    }

    /** True for one that can loop, until it has once run to its end; and for good once it had to be killed. */
    public boolean mayRunAway() {
        return !ends || killed;
    }

    public void onReply(byte[] bytes, int from, int to) {
        if (bytes[from] == '-') {
            if (Reply.copyOf(bytes, from, to).text().contains("Script killed by user")) {
                killed = true;
            }
        } else if (!ends) {
            ends = true;
        }
    }
}
