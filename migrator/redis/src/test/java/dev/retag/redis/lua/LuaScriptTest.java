package dev.retag.redis.lua;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.redis.Line;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LuaScriptTest {
    private static LuaScript read(String source) {
        return new LuaScript(source, Line.TABLE);
    }

    @Test
    void anAssignmentToTheGlobalRedisTableIsLeftForTheServerToRefuse() {
        assertThat(read("redis.call = nil").escapes()).isTrue();
        assertThat(read("redis = nil").escapes()).isTrue();
        assertThat(read("local redis = redis redis = nil").escapes()).isFalse();
        assertThat(read("return {redis = redis.call('GET', 'a')}").escapes()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "return 1",
                "if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call(\"DEL\", KEYS[1]) end",
                "local key, other = KEYS[1], KEYS[2] local call = redis.call call('SET', key, call('GET', other))",
                "for i = 1, #KEYS do redis.call('INCR', KEYS[i]) end",
                "for _, key in ipairs(KEYS) do redis.pcall('SET', key, unpack(ARGV)) end",
                "return redis.call('DEL', unpack(KEYS))",
                "redis.call('ZUNIONSTORE', KEYS[1], 2, KEYS[2], KEYS[3]) redis.call('PUBLISH', ARGV[1], 'x')",
                "#!lua\n-- redis.call('GET', 'a')\n--[==[ _G ]] ]==] return redis.status_reply('KEYS[1] \\' _G')"
            })
    void aScriptThatUsesOnlyItsKeysIsPlain(String source) {
        assertThat(read(source).isPlain()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "return KEYS[1]",
                "return #KEYS[1]",
                "redis.call('SET', KEYS[1], KEYS[2])",
                "redis.call('SET', unpack(KEYS))",
                "redis.call('GET', KEYS[1] .. ':n')",
                "redis.call('GET', ARGV[1])",
                "redis.call('GET', 'literal')",
                "redis.call(ARGV[1], KEYS[1])",
                "redis.call(unpack(ARGV))",
                "redis.call('DEL', KEYS[1], unpack(ARGV))",
                "redis.call('MSET', KEYS[1], unpack(ARGV))",
                "redis.call('ZUNIONSTORE', KEYS[1], ARGV[1], KEYS[2], ARGV[2])",
                "redis.call('PUBLISH', KEYS[1], 'x')",
                "return redis.call('BLPOP', KEYS[1], 0)",
                "return redis.call('KEYS', '*')",
                "local key = KEYS[1] key = ARGV[1] redis.call('GET', key)",
                "local key = KEYS[1] local function f(key) redis.call('GET', key) end f(ARGV[1])",
                "local key = KEYS[1] .. 'x' redis.call('GET', key)",
                "KEYS[1] = ARGV[1] redis.call('GET', KEYS[1])",
                "pcall(redis.call, 'GET', ARGV[1])",
                "local call = redis.call pcall(call, 'GET', ARGV[1])",
                "local r = redis r.call('GET', ARGV[1])",
                "redis['call']('GET', ARGV[1])",
                "_G.redis.call('GET', ARGV[1])",
                "server.call('GET', ARGV[1])"
            })
    void anyOtherUseOfANameIsNot(String source) {
        assertThat(read(source + " return 1").isPlain()).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            redis.call('INCR', KEYS[2]) return 1                                    | false
            if x then redis.pcall('INCR', KEYS[2]) else return redis.call('INCR', KEYS[2]) end | false
            return {1, redis.call('INCR', KEYS[2])}                                 | false
            local n = redis.call('INCR', KEYS[2]) redis.call('GET', KEYS[1]) return n | false
            local function f(k) redis.call('INCR', k) end f(KEYS[2])                | false
            local ledger = KEYS[2] redis.call('INCR', ledger)                       | false
            redis.call('SET', KEYS[1], KEYS[2])                                     | false
            return redis.call('GET', KEYS[2])                                       | true
            return redis.call('INCR', KEYS[2]) + 1                                  | true
            return not redis.call('INCR', KEYS[2])                                  | true
            return #{redis.call('INCR', KEYS[2])}                                   | true
            if redis.call('INCR', KEYS[2]) then return 1 end                        | true
            local n = redis.call('INCR', KEYS[2]) if n > 1 then return n end        | true
            redis.call('SET', KEYS[1], redis.call('INCR', KEYS[2]))                 | true
            local function f() return redis.call('INCR', KEYS[2]) end return f() + 1 | true
            local function f(k) return redis.call('GET', k) end f(KEYS[2])          | true
            for i = 1, 2 do x = redis.call('GET', KEYS[i]) end                      | true
            redis.call('DEL', KEYS[1], KEYS[2])                                     | true
            redis.call(ARGV[1], KEYS[2])                                            | true
            """)
    void aKeyIsNeededAtOnceUnlessItIsOnlyWrittenAndTheReplyIsNotUsed(String source, boolean needed) {
        assertThat(read(source).needsAtOnce(1)).isEqualTo(needed);
    }

    @Test
    void anyTextIsReadWithoutFailing() {
        String[] pieces = "redis .call ( ) KEYS [ ] 1 , local = x end function for in { } return ' -- [[ \\ unpack"
                .split(" ", -1);
        Random random = new Random(5);
        for (int round = 0; round < 20_000; round++) {
            String source = random.ints(random.nextInt(14), 0, pieces.length)
                    .mapToObj(i -> pieces[i])
                    .collect(Collectors.joining(" "));
            assertThat(read(source).escapes() && !source.contains("="))
                    .as(source)
                    .isFalse();
        }
    }
}
