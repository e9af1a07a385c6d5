package dev.retag.proxy.upstream;

import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Node;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A MOVED or an ASK. */
public record Redirect(Node node, boolean asking) {
    public static final Request ASKING = Request.of("ASKING");

    private static final Pattern FORM = Pattern.compile("(MOVED|ASK) \\d+ (\\S*:\\d{1,5})");

    /** Null for any other reply. A MOVED has the topology read again. */
    public static @Nullable Redirect read(Reply reply, Node sender, Clusters clusters) {
        Matcher found = FORM.matcher(reply.isError() ? reply.text() : "");
        if (!found.matches()) {
            return null;
        }
        boolean asking = found.group(1).equals("ASK");
        if (!asking) {
            clusters.suspect(sender.onTarget());
        }
        return new Redirect(
                clusters.topology().dialled(Node.parse(sender.onTarget(), found.group(2), sender.host())), asking);
    }

    /**
     * Whether a node turned the command away for a reason that passes. These are the server's exact words: a script that
     * has run can return an error with the same code.
     */
    public static boolean isPassing(Reply reply) {
        String error = reply.isError() ? reply.text() : "";
        return error.equals("TRYAGAIN Multiple keys request during rehashing of slot")
                || error.equals("CLUSTERDOWN The cluster is down")
                || error.equals("CLUSTERDOWN Hash slot not served")
                || error.startsWith("UNBLOCKED force unblock from blocking operation");
    }

    public static boolean isTurnedAway(Reply reply) {
        return reply.isError()
                && (isPassing(reply) || FORM.matcher(reply.text()).matches());
    }
}
