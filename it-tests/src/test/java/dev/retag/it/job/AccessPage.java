package dev.retag.it.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.it.lab.Lab;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The ACL rules that docs/access.md gives for the server under test. */
final class AccessPage {
    static final String TEXT = text();
    static final String KEYS = variable("KEYS");
    static final String READ = variable("READ") + " " + byVersion(1);
    static final String WRITE = variable("WRITE") + " " + byVersion(2);
    static final String RECOMMENDED = variable("RECOMMENDED");
    static final String JOB = String.join(" ", KEYS, READ, WRITE);

    private AccessPage() {}

    private static String text() {
        try {
            return Files.readString(Path.of("..", "docs", "access.md"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String variable(String name) {
        return find("(?m)^" + name + "='([^']+)'").group(1);
    }

    private static String byVersion(int column) {
        String fieldDeadlines = Lab.hasFieldDeadlines() ? cell("Redis 7.4", column) : "";
        return fieldDeadlines + (!Lab.isValkey() && Lab.isAtLeast(8, 8) ? cell("Redis 8.8", column) : "");
    }

    private static String cell(String server, int column) {
        return find("\\| " + server + "[^|]*\\|([^|]*)\\|([^|]*)\\|")
                .group(column)
                .replace("`", "");
    }

    private static Matcher find(String regex) {
        Matcher matcher = Pattern.compile(regex).matcher(TEXT);
        assertThat(matcher.find()).as("docs/access.md has %s", regex).isTrue();
        return matcher;
    }
}
