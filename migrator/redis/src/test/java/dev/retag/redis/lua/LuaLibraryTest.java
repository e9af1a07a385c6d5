package dev.retag.redis.lua;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.redis.Line;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LuaLibraryTest {
    private static LuaLibrary read(String body) {
        return new LuaLibrary("#!lua name=shop\n" + body, Line.TABLE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "redis.register_function('one', function() return 1 end)",
                "redis.register_function('add', function(k, a) return redis.call('SET', k[1], a[1]) end)",
                "local function get(keys) local key = keys[1] return redis.call('GET', key) end"
                        + " redis.register_function{function_name='get', callback=get, flags={'no-writes'}}",
                "local calls = 0 redis.register_function('a', function(KEYS) calls = calls + redis.call('DEL', KEYS[1]) end)"
            })
    void aLibraryThatUsesOnlyItsKeysIsPlain(String body) {
        assertThat(read(body).isPlain()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "redis.register_function('a', function(keys) return redis.call('GET', 'literal') end)",
                "redis.register_function('a', function(keys) return keys[1] end)",
                "redis.register_function('a', function(keys, args) return redis.call('GET', args[1]) end)",
                "redis.register_function('a', function(keys) keys = {'x'} return redis.call('GET', keys[1]) end)",
                "local function get(keys) return redis.call('GET', keys[1]) end redis.register_function('get', get)"
                        + " redis.register_function('other', function() return get({'literal'}) end)",
                "local PREFIX = 'order:' local function name(id) return PREFIX .. id end"
                        + " redis.register_function('a', function(_, args) local n = name(args[1]) n = n .. ':x' redis.call('DEL', n) end)"
            })
    void oneThatBuildsNamesRunsAsAScript(String body) {
        assertThat(read(body).isPlain()).isFalse();
        assertThat(read(body).runsAsScript()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "local n = 0 redis.register_function('a', function() n = n + 1 return n end)",
                "local n redis.register_function('a', function() local t = {} n, t[1] = 1, 2 end)",
                "local seen = {} redis.register_function('a', function(_, args) table.insert(seen, args[1]) end)",
                "local function make() local n = 0 return function() n = n + 1 end end redis.register_function('a', make())",
                "local function f() end redis.register_function('a', function() f = nil end)",
                "local function f() end redis.register_function('a', function() function f() return 1 end end)",
                "redis.register_function('a', function() return _G.redis.call('GET', 'x') end)"
            })
    void oneThatKeepsStateOrEscapesDoesNot(String body) {
        assertThat(read(body).runsAsScript()).isFalse();
    }

    @Test
    void theScriptKeepsTheFlagsAndTheLineNumbers() {
        String script = read("\nredis.register_function('a', function()\nreturn third() end)")
                .asScript("a", List.of("no-writes", "allow-stale"));
        assertThat(script.lines())
                .startsWith("#!lua flags=no-writes,allow-stale")
                .element(3)
                .isEqualTo("return third() end)");
        assertThat(script).doesNotContain("redis.register_function");
    }
}
