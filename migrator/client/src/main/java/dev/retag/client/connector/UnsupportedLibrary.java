package dev.retag.client.connector;

import java.security.CodeSource;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The application's version of its Redis library lacks something that the connector uses. Trying again cannot help. */
public final class UnsupportedLibrary extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final Pattern JAR = Pattern.compile(".*/([^/]+\\.jar)\\b[^.]*");

    UnsupportedLibrary(Connector connector, LinkageError cause) {
        super(
                connector.library() + " cannot be used by this retag-client (" + cause + "). Use a version that"
                        + " docs/appendix/client-library.md lists, or write a Connector for this one.",
                cause);
    }

    /** The library's name and, since its manifest may give no version, the jar that this class of it came from. */
    static String describe(String name, Class<?> member) {
        CodeSource source = member.getProtectionDomain().getCodeSource();
        Matcher jar = JAR.matcher(source == null ? "" : String.valueOf(source.getLocation()));
        return jar.matches() ? name + " (" + jar.group(1) + ")" : "This version of " + name;
    }
}
