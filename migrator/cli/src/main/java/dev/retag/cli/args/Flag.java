package dev.retag.cli.args;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Every option. {@code MAX_HOLD} is {@code --max-hold} on a command line and {@code RETAG_MAX_HOLD} as a variable. */
public enum Flag {
    HTML(Kind.FILE, "FILE", "Also write the report as one self-contained web page."),
    HTML_NAMES(Kind.SWITCH, "", "Show real key names on that page, and not only their shapes."),
    TRAFFIC(
            Kind.DURATION_OR_OFF,
            "DURATION|off",
            "Watch live commands with MONITOR for this long. It can halve a busy node's throughput. Default: up to 5s."),
    MONITOR_LOG(Kind.FILE, "FILE", "Read commands from a file saved by redis-cli MONITOR."),
    FORGET_TRAFFIC(
            Kind.SWITCH,
            "",
            "First clear what the job and the proxies remember of earlier traffic, once the application is fixed."),
    SUGGEST(Kind.FILE, "FILE", "Write a draft plan for the largest tag."),
    RELAX(Kind.SWITCH, "", "Let the draft list independent keys, so that more can be split behind the proxy."),
    TAG(Kind.TEXTS, "TAG", "Look inside this tag, and draft the plan for it. May be repeated."),
    TOP(Kind.COUNT, "N", "List the N largest tags, slots and keys. Default: 20."),
    SAMPLE(Kind.COUNT, "N", "Measure only about N keys, and estimate the rest."),
    MAX_SKEW(Kind.RATIO, "X", "Exit 4 if the fullest primary holds more than X times the mean."),
    REFERENCES(
            Kind.CHOICE,
            "source-tags|sample|all",
            "Where to look for stored key names: the source tags, also a sample of the other keys (default), or every key."),
    WAVES(
            Kind.COUNT,
            "N",
            "Copy, switch and clean up in N parts, one after the other. Only a rollback must be given N each time."),
    COPY_ONLY(Kind.SWITCH, "", "Stop after the bulk copy, before verifying."),
    FOLLOW(Kind.SWITCH, "", "Keep the copies current until a cutover."),
    SHARD(
            Kind.TEXT,
            "I/N",
            "Do part I of N of the bulk copy, counting from 0. With N alone, I is JOB_COMPLETION_INDEX."),
    CLIENT_LEASE(
            Kind.DURATION,
            "DURATION",
            "How long a silent client counts as present, set when the gate is created. Default: 30s."),
    LAST_WAVE(Kind.SWITCH, "", "Roll back only the wave that is not cleaned up yet."),
    RULES(Kind.SWITCH, "", "Also take the job's rules from the proxies, once no application uses its old names."),
    LIVE(Kind.CHOICE, "old|new", "The names that the application uses, where the cluster no longer shows it."),
    PREFER(Kind.CHOICE, "old|new", "The name whose contents win."),
    KEY(Kind.TEXTS, "KEY", "Settle only this key, by its old or new name. May be repeated."),
    SAVE(Kind.FILE, "FILE", "Where to save the losing values first, in a form that redis-cli --pipe restores."),
    WATCH(Kind.SWITCH, "", "Follow the job, or all jobs, until done."),
    PREFIX(Kind.TEXT, "PREFIX", "Put this before each key, as a client library's key prefix would."),
    LISTEN(Kind.TEXT, "[HOST:]PORT", "Where applications connect. The host is 127.0.0.1 unless given."),
    ANNOUNCE(
            Kind.TEXT,
            "HOST:PORT",
            "What cluster clients are told to connect to. Default: the address that they came in on."),
    TLS_CERT(Kind.FILE, "FILE", "Speak TLS to applications, with this certificate (PEM)."),
    TLS_KEY(Kind.FILE, "FILE", "That certificate's private key (PEM)."),
    TLS_CLIENT_CA(Kind.FILE, "FILE", "Accept only applications with a certificate from these authorities (PEM)."),
    TRUSTED_NETWORK(Kind.SWITCH, "", "Listen beyond loopback with less TLS protection than the cluster has."),
    SWITCHED(Kind.SWITCH, "", "First enter the plan's job into the catalogue, if it was forgotten and left no rules."),
    UNORDERED(
            Kind.SWITCH,
            "",
            "Let a client's pipelined commands on different nodes overtake each other, which is faster."),
    READ_FROM(
            Kind.CHOICE,
            "primaries|replicas",
            "Where reads go. A replica can be up to 2 s behind. Default: primaries."),
    TAKEOVER(Kind.SWITCH, "", "Replace the proxy that has this port, with no refused connection."),
    THREADS(Kind.COUNT, "N", "How many threads serve applications. Default: half the cores, at most 4."),

    MIN_CLIENTS(Kind.COUNT, "N", "Wait until N clients are registered at the gate."),
    HOLD_CMD(Kind.TEXT, "COMMAND", "A shell command that stops the writers and returns once they have stopped."),
    SWITCH_CMD(Kind.TEXT, "COMMAND", "A shell command that points the application at the other names."),
    RELEASE_CMD(Kind.TEXT, "COMMAND", "A shell command that lets the writers go on."),
    WRITERS_STOPPED(Kind.SWITCH, "", "Your word that nothing writes these keys."),
    MAX_HOLD(
            Kind.DURATION, "DURATION", "The longest hold of one attempt. Default: 1s at the gate, otherwise no bound."),

    KEYS_PER_SECOND(
            Kind.RATE, "N", "Read the values of at most N keys a second. With no pace given, retag finds its own."),
    BYTES_PER_SECOND(Kind.SIZE, "SIZE", "Read at most this much a second, such as 20MB."),
    FULL_SPEED(Kind.SWITCH, "", "Do not slow down for the servers' latency. The memory guard stays."),
    MAX_DURATION(Kind.DURATION, "DURATION", "Stop after this long, such as 30m, and exit 75 if work remains."),

    URL(
            Kind.TEXT,
            "URL",
            "Any node, or a list: [redis://][[user:]password@]host[:port][/database], or rediss:// for TLS. Default: redis://127.0.0.1:6379."),
    USER(Kind.TEXT, "NAME", "The ACL user."),
    PASSWORD_FILE(Kind.FILE, "FILE", "A file that holds the password. Or set RETAG_PASSWORD or REDISCLI_AUTH."),
    CACERT(Kind.FILE, "FILE", "The CA certificates to trust (PEM). Default: those of the JVM."),
    CERT(Kind.FILE, "FILE", "The client certificate (PEM)."),
    CERT_KEY(Kind.FILE, "FILE", "The client certificate's private key (PEM). Also --key, except in resolve."),
    SNI(Kind.TEXT, "NAME", "The name that the nodes' certificates carry, if it is not their address."),
    TIMEOUT(Kind.DURATION, "DURATION", "How long a node may stay silent while it owes an answer. Default: 5s."),
    RETRY_FOR(
            Kind.DURATION, "DURATION", "How long to keep trying through a failover or a network fault. Default: 60s."),

    TARGET_URL(Kind.TEXT, "URL", "Move the keys to this other cluster. The job remembers its address."),
    TARGET_USER(Kind.TEXT, "NAME", "The ACL user there."),
    TARGET_PASSWORD_FILE(Kind.FILE, "FILE", "A file that holds the password there. Or set RETAG_TARGET_PASSWORD."),
    TARGET_CACERT(Kind.FILE, "FILE", "The CA certificates to trust there."),
    TARGET_CERT(Kind.FILE, "FILE", "The client certificate to show there."),
    TARGET_CERT_KEY(Kind.FILE, "FILE", "That certificate's private key."),
    TARGET_SNI(Kind.TEXT, "NAME", "The name that the certificates there carry."),

    METRICS_LISTEN(
            Kind.TEXT, "[HOST:]PORT", "Serve Prometheus metrics at /metrics. The host is 127.0.0.1 unless given."),
    METRICS_FILE(Kind.FILE, "FILE", "Keep Prometheus metrics in this file, for node_exporter's textfile collector."),

    JSON(Kind.SWITCH, "", "Print one JSON object on standard output, whatever the exit code."),
    LOG_FORMAT(Kind.CHOICE, "text|json", "The form of the logs on standard error. Default: text."),
    QUIET(Kind.SWITCH, "", "Log only warnings and errors, and show no progress."),
    VERBOSE(Kind.SWITCH, "", "Log details, and the stack trace of a failure."),
    HELP(Kind.SWITCH, "", "Show this help.");

    final Kind kind;
    final String placeholder;
    final String help;

    Flag(Kind kind, String placeholder, String help) {
        this.kind = kind;
        this.placeholder = placeholder;
        this.help = help;
    }

    /** The options that say how to reach the clusters. */
    public static Set<Flag> ofConnections() {
        return EnumSet.range(URL, TARGET_SNI);
    }

    public String variable() {
        return "RETAG_" + name();
    }

    /** Such as {@code --max-hold}. */
    @Override
    public String toString() {
        return "--" + name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Such as {@code --max-hold DURATION}. */
    String synopsis() {
        return (this + " " + placeholder).strip();
    }

    List<String> choices() {
        return kind == Kind.CHOICE ? List.of(placeholder.split("\\|")) : List.of();
    }

    /** Options that contradict this one. */
    List<Flag> excludes() {
        return switch (this) {
            case LAST_WAVE -> List.of(WAVES);
            case FOLLOW -> List.of(COPY_ONLY, SHARD);
            case WRITERS_STOPPED -> List.of(HOLD_CMD, SWITCH_CMD, RELEASE_CMD, MIN_CLIENTS);
            case MIN_CLIENTS -> List.of(HOLD_CMD, SWITCH_CMD, RELEASE_CMD);
            case FULL_SPEED -> List.of(KEYS_PER_SECOND, BYTES_PER_SECOND);
            case TRAFFIC -> List.of(MONITOR_LOG);
            case QUIET -> List.of(VERBOSE);
            default -> List.of();
        };
    }
}
