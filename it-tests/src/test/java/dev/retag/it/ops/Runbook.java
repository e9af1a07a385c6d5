package dev.retag.it.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Matches;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The retag commands in a documented procedure's code blocks, run in their order. Closing it asserts that none was left out. */
final class Runbook implements AutoCloseable {
    private final Deque<String> lines = new ArrayDeque<>();
    private final Map<String, String> standIns = new HashMap<>();
    private final Lab lab;

    /** The commands under one heading of a page, whose path starts at the checkout. */
    Runbook(Lab lab, String page, String heading) throws IOException {
        this.lab = lab;
        lab.env().put("RETAG_URL", lab.url());
        lines.addAll(sections(Programs.CHECKOUT.resolve(page)).get(heading));
    }

    /** The retag commands of each section that has any, by its heading. */
    static Map<String, List<String>> sections(Path page) throws IOException {
        Map<String, List<String>> sections = new HashMap<>();
        for (String section : Files.readString(page).split("\n## ", -1)) {
            List<String> commands = Matches.all(section, "(?s)```sh\n(.*?)```").stream()
                    .flatMap(String::lines)
                    .map(String::strip)
                    .filter(line -> line.startsWith("retag "))
                    .toList();
            if (!commands.isEmpty()) {
                sections.put(section.lines().findFirst().orElseThrow(), commands);
            }
        }
        return sections;
    }

    /** Puts something of this test's in the place of a word on the page. */
    void standIn(String word, String real) {
        standIns.put(word, real);
    }

    /** Runs the next commands, which must have these names. Each must exit 0, or as its comment says. */
    Outcome run(String... verbs) throws IOException {
        Outcome last = null;
        for (String verb : verbs) {
            String line = lines.remove();
            assertThat(line).doesNotEndWith("&");
            Integer[] exits = Pattern.compile("exit (\\d+)")
                    .matcher(line.contains("# exit") ? line : "exit 0")
                    .results()
                    .map(code -> Integer.valueOf(code.group(1)))
                    .toArray(Integer[]::new);
            last = start(verb, line).await().expectExit(exits);
        }
        return last;
    }

    /** Starts the next command, which the page leaves running, and returns when the job is in sync. */
    Run follow() throws IOException {
        String line = lines.remove();
        assertThat(line).endsWith("--follow &");
        Run follower = start("run", line.substring(0, line.length() - 1));
        follower.until("the first sync", () -> {
            Outcome status = lab.retag("status");
            return status.text("phase").equals("synced")
                    && status.json().get("following").asBoolean();
        });
        return follower;
    }

    /** Starts the next command, which the page leaves running. */
    Run leaveRunning(String verb) throws IOException {
        String line = lines.remove();
        assertThat(line).endsWith(" &");
        return start(verb, line.substring(0, line.length() - 1));
    }

    private Run start(String verb, String line) throws IOException {
        List<String> words = new Programs(lab.dir()).arguments(line);
        assertThat(words).startsWith(verb);
        return lab.startCli(words.stream().map(this::local).toArray());
    }

    /** retag runs in this JVM, whose working folder is not the test's. */
    private String local(String word) {
        return word.matches("[\\w./-]+\\.(yaml|html|resp|sh)")
                ? lab.dir().resolve(word).toString()
                : standIns.getOrDefault(word, word);
    }

    @Override
    public void close() {
        assertThat(lines).as("commands that the test did not run").isEmpty();
    }
}
