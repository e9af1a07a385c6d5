package dev.retag.proxy.route;

import dev.retag.redis.CommandTable;
import dev.retag.redis.lua.LuaLibrary;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A function of a library that a node has loaded. Any thread may use it. */
public final class StoredFunction {
    private final String name;
    private final List<String> flags;
    private final LuaLibrary library;
    private final RunRecord runs = new RunRecord(true);
    private volatile @Nullable ScriptText script;

    public StoredFunction(String name, List<String> flags, LuaLibrary library) {
        this.name = name;
        this.flags = flags;
        this.library = library;
    }

    public LuaLibrary library() {
        return library;
    }

    RunRecord runs() {
        return runs;
    }

    /** Only a script can be given the prelude, which maps the names that it builds. */
    public ScriptText asScript(CommandTable commands) {
        ScriptText known = script;
        if (known == null) {
            known = new ScriptText(library.asScript(name, flags), commands, name);
            script = known;
        }
        return known;
    }
}
