package dev.retag.engine.check.traffic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Replies;
import dev.retag.redis.CommandTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OperationsTest {
    private static final CommandTable TABLE = new CommandTable(Replies.of(Stream.of(
                    "get readonly 1 1",
                    "set write 1 1",
                    "dump readonly 1 1",
                    "unlink write 1 1",
                    "hgetall readonly 1 1",
                    "watch fast 1 1",
                    "rename write 1 2",
                    "eval movablekeys 0 0",
                    "evalsha movablekeys 0 0",
                    "fcall fast 0 0")
            .map(entry -> entry.split(" ", -1))
            .map(entry ->
                    List.of(entry[0], 2, List.of(entry[1]), Integer.valueOf(entry[2]), Integer.valueOf(entry[3]), 1))
            .toList()));

    private final List<KeyGroup> seen = new ArrayList<>();

    @TempDir
    Path dir;

    @Test
    void aTransactionIsOneGroupWithItsWatchedKeysWhateverOthersDoMeanwhile() throws IOException {
        assertThat(groups(log("a WATCH k0", "a multi", "b GET other", "a GET k1", "a SET k2 v", "a EXEC", "a GET k3")))
                .containsExactly("GET [other]", "WATCH MULTI GET SET [k0, k1, k2]", "GET [k3]");
    }

    @Test
    void keysThatWereUnwatchedOrDiscardedAreNotPartOfTheNextTransaction() throws IOException {
        assertThat(groups(log(
                        "a WATCH k0",
                        "a UNWATCH",
                        "a MULTI",
                        "a GET k1",
                        "a EXEC",
                        "a WATCH k2",
                        "a MULTI",
                        "a DISCARD",
                        "a MULTI",
                        "a GET k3",
                        "a EXEC")))
                .containsExactly("MULTI GET [k1]", "MULTI GET [k3]");
    }

    @Test
    void aMultiThatNeverRanDoesNotJoinTheCommandsOfALaterConnection() throws IOException {
        assertThat(groups(log("a MULTI", "a GET k1", "a GET k2", "a MULTI", "a GET k3", "a EXEC")))
                .containsExactly("GET [k1]", "GET [k2]", "MULTI GET [k3]");
    }

    @Test
    void aScriptIncludesTheKeysThatItBuildsAndJoinsItsTransaction() throws IOException {
        assertThat(groups(log(
                        "a EVALSHA 0123456789abcdef",
                        "lua GET k1",
                        "lua GET k2",
                        "a MULTI",
                        "a FCALL pay",
                        "lua GET k3",
                        "a GET k4",
                        "a EXEC")))
                .containsExactly(
                        "BUILT EVALSHA 01234567 [k1, k2]",
                        "EVALSHA 01234567 [k1, k2]",
                        "UNMAPPED FCALL pay [k3]",
                        "BUILT FCALL pay [k3]",
                        "MULTI FCALL pay GET [k3, k4]");
    }

    @Test
    void aNameThatAScriptIsGivenWholeIsNotBuilt() throws IOException {
        assertThat(groups(log("a EVALSHA 01 0 k1 k", "lua GET k1", "lua GET k2")))
                .containsExactly("BUILT EVALSHA 01 [k2]", "EVALSHA 01 [k1, k2]");
    }

    @Test
    void patternsAreFoundInScriptsTooButNotInRetagsOwnScans() throws IOException {
        assertThat(groups(log(
                        "a KEYS a*",
                        "a SCAN 0 COUNT 5 match b*",
                        "a SCAN 0",
                        "a SCAN 0 MATCH own*",
                        "a EVAL x 0",
                        "lua KEYS own*")))
                .containsExactly("PATTERN KEYS [a*]", "PATTERN SCAN [b*]", "PATTERN KEYS [own*]");
    }

    @Test
    void onlyThisJobsProxyIsLeftToJudgeItsOwnTraffic() throws IOException {
        assertThat(groups(log(
                        "a CLIENT SETNAME retag-proxy:job:proxy-1",
                        "b HELLO 3 SETNAME retag-proxy:other:1",
                        "a EVALSHA 01 0",
                        "lua GET k1",
                        "a KEYS a*",
                        "b GET k2")))
                .containsExactly("GET [k2]");
    }

    @Test
    void aFunctionIsFollowedEvenThroughTheProxyAndEvenToANameInItsArguments() throws IOException {
        assertThat(groups(log(
                        "a CLIENT SETNAME retag-proxy:job:proxy-1", "a FCALL pay 0 k1", "lua GET k1", "lua GET k2")))
                .containsExactly("UNMAPPED FCALL pay [k1, k2]");
    }

    @Test
    void aScriptThatReachesTheGlobalTableIsKnownByItsShaOnceItsTextWasSeen() throws IOException {
        assertThat(groups(log(
                        "a SCRIPT LOAD _G",
                        "a EVALSHA F53454C1D52C8E8625F900A3B2F28A52F9AB6262 0 k1",
                        "lua GET k1",
                        "a EVAL x 0 k2",
                        "lua GET k2")))
                .filteredOn(group -> group.startsWith("UNMAPPED"))
                .containsExactly("UNMAPPED EVALSHA f53454c1 [k1]");
    }

    @Test
    void eachKeySaysWhyItMustStayInTheMainTag() throws IOException {
        groups(log(
                "a WATCH k0",
                "a MULTI",
                "a SET k1 v",
                "a RENAME k2 k3",
                "a EXEC",
                "a EVAL x=redis.call('GET',KEYS[1]);redis.call('SET',KEYS[2],x) 2 k1 k2",
                "a EVALSHA 01 2 k1 k2"));

        assertThat(seen)
                .map(group -> group.operation().uses(key -> key).stream()
                        .map(use -> use.tie().word())
                        .toList()
                        .toString())
                .containsExactly("[watched, none, nested, nested]", "[reply-used, none]", "[unknown, unknown]");
    }

    @Test
    void anotherDatabasesTrafficIsIgnored() throws IOException {
        assertThat(groups(log("a GET k1").replace("[0 ", "[1 ") + log("b GET k2")))
                .containsExactly("GET [k2]");
    }

    @Test
    void aRunningJobsOwnOperationsAreIgnored() throws IOException {
        assertThat(groups(log("a EVALSHA 01", "lua DUMP k1", "lua UNLINK k2", "a HGETALL retag:{j}:gate", "b GET k")))
                .containsExactly("GET [k]");
    }

    @Test
    void aLogAsPeopleSaveItReadsTheSame() throws IOException {
        String log = log("[::1]:50 GET k\\\"\\xff", "unix:/run/r.sock SET k2 cut");

        assertThat(groups("\ufeff" + log.substring(0, log.length() - 3).replace("\n", "\r\nOK\r\n+")))
                .containsExactly("GET [k\\\"\\xff]", "SET [k2]");
    }

    @Test
    void aFileWithoutTrafficIsRefusedRatherThanCalledSafe() {
        assertThatThrownBy(() -> groups("OK\n")).hasMessageContaining("monitor.log: holds no MONITOR line");
    }

    private static String log(String... clientsAndCommands) {
        return Stream.of(clientsAndCommands)
                .map(line -> line.split(" ", 2))
                .map(parts -> "1700000000.000001 [0 " + parts[0] + "] \"" + parts[1].replace(" ", "\" \"") + "\"\n")
                .collect(Collectors.joining());
    }

    private List<String> groups(String log) throws IOException {
        List<String> groups = new ArrayList<>();
        Operations operations = new Operations(
                TABLE,
                0,
                new ConnectionNames(Optional.empty()),
                new Traffic.Ignored(
                        name -> ConnectionNames.isProxyOf("job", name), name -> false, Key.of("own*")::equals),
                group -> {
                    seen.add(group);
                    groups.add((group.isUse() ? "" : group.kind() + " ") + group.command() + " " + group.keys());
                });
        MonitorLog.read(Files.writeString(dir.resolve("monitor.log"), log), operations::accept);
        operations.end();
        return groups;
    }
}
