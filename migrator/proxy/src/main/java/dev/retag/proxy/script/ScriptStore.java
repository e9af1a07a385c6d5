package dev.retag.proxy.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.client.names.Key;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.ScriptText;
import dev.retag.proxy.upstream.Backend;
import dev.retag.redis.lua.LuaFiles;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The texts of scripts, kept in the cluster so that one that was loaded through any proxy runs through all, and after a
 * restart. Like a node's own script cache it may lose them, and a client then gets NOSCRIPT. So nothing waits long for it.
 */
public final class ScriptStore {
    private static final Logger LOG = LoggerFactory.getLogger(ScriptStore.class);
    private static final String LOADED = "retag:{retag:scripts}:loaded";
    private static final String EVALUATED = "retag:{retag:scripts}:evaluated";
    private static final int SLOT = Key.of(LOADED).slot();
    private static final String STORE = LuaFiles.oneLine(ScriptStore.class, "store.lua");
    private static final int MAX_LOADED_BYTES = 16 << 20;

    /** Kept apart, so that an application which makes a new text for each EVAL cannot push the loaded ones out. */
    private static final int MAX_EVALUATED_BYTES = 2 << 20;

    private static final long PATIENCE_MS = 1000;
    private static final int MAX_UNANSWERED = 64;

    private final Backend backend;
    private int unanswered;
    private boolean warned;

    public ScriptStore(Backend backend) {
        this.backend = backend;
    }

    /** For SCRIPT LOAD. */
    public CompletableFuture<Reply> keepLoaded(ScriptText script) {
        return keep(LOADED, MAX_LOADED_BYTES, script);
    }

    /** For EVAL, after which a node also takes the SHA. */
    public void keepEvaluated(ScriptText script) {
        if (unanswered < MAX_UNANSWERED) {
            unanswered++;
            Futures.then(keep(EVALUATED, MAX_EVALUATED_BYTES, script), reply -> unanswered--);
        }
    }

    private CompletableFuture<Reply> keep(String hash, int limit, ScriptText script) {
        return script.source().length() > limit / 4
                ? completedFuture(Reply.OK)
                : ask("EVAL", STORE, "1", hash, script.sha(), script.source(), Integer.toString(limit));
    }

    /** The text, if it is kept and is the one that has this SHA. */
    public CompletableFuture<Optional<byte[]>> find(String sha) {
        return Futures.all(List.of(ask("HGET", LOADED, sha), ask("HGET", EVALUATED, sha)))
                .thenApply(replies -> replies.stream()
                        .filter(Reply::isString)
                        .map(text -> text.text().getBytes(ISO_8859_1))
                        .filter(text -> ScriptText.sha1(text).equals(sha))
                        .findFirst());
    }

    public CompletableFuture<Reply> clear() {
        return ask("UNLINK", LOADED, EVALUATED);
    }

    private CompletableFuture<Reply> ask(String... words) {
        CompletableFuture<Reply> reply = backend.askAsProxy(SLOT, Request.of(words));
        backend.loop().after(PATIENCE_MS, () -> reply.complete(Reply.NOTHING));
        return reply.thenApply(answer -> {
            if (!warned
                    && answer.isError()
                    && answer.text().matches("(?is).*(NOPERM|permission|can't (access|run)).*")) {
                warned = true;
                LOG.warn(
                        "Scripts are not shared with other proxies. Give the proxy's user the rights in docs/access.md");
            }
            return answer;
        });
    }
}
