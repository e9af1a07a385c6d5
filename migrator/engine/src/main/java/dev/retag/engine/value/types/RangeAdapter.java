package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.ValueType;
import java.util.List;

/** A type whose elements stand in order. A script reads its pages, since one LRANGE or XRANGE has no bound in bytes. */
abstract class RangeAdapter extends ValueAdapter {
    private static final Script RANGE = Script.load(RangeAdapter.class, "range.lua");

    private boolean byScript = true;

    RangeAdapter(Key key, ValueType type, PageSize size) {
        super(key, type, size);
    }

    @Override
    public ValueAdapter knownSmall() {
        byScript = false;
        return super.knownSmall();
    }

    /** @param plain the same page by the plain command, which the elements before it have sized */
    final Command range(String verb, Object from, int step, Command plain) {
        return byScript ? RANGE.on(List.of(key), verb, from, Math.min(step, asked), asked, PageSize.BYTES) : plain;
    }

    /** A user without EVAL gets pages by plain LRANGE or XRANGE. */
    @Override
    final boolean mustAskAgain(ServerReply reply) {
        boolean denied = byScript && reply.isError("NOPERM");
        byScript &= !denied;
        return denied;
    }

    /** Notes a page, with its bytes as range.lua counts them. */
    final void saw(int elements, long bytes) {
        size.saw(elements, bytes);
        done = elements < asked && bytes < PageSize.BYTES;
    }
}
