package dev.retag.cli.args;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Every command, in the order an operator meets them. */
public enum Verb {
    DEMO(Operands.NONE, "Split a tag under live traffic on a throw-away cluster.", List.of(Flag.HTML), List.of(), ""),
    ANALYZE(
            Operands.NONE,
            "Find the tags that overload a node, and draft a plan.",
            List.of(
                    Flag.SUGGEST,
                    Flag.RELAX,
                    Flag.FORGET_TRAFFIC,
                    Flag.TAG,
                    Flag.TOP,
                    Flag.SAMPLE,
                    Flag.MAX_SKEW,
                    Flag.HTML,
                    Flag.HTML_NAMES,
                    Flag.TRAFFIC,
                    Flag.MONITOR_LOG),
            List.of(Group.PACE, Group.CONNECTION, Group.METRICS),
            "--url redis://10.0.0.1:6379 --suggest plan.yaml",
            "--suggest plan.yaml --relax",
            "--max-skew 1.5 --json"),
    SLOT(
            Operands.KEYS,
            "Show the hash tag and slot of each key.",
            List.of(Flag.PREFIX),
            List.of(),
            "'{tenant:42}:order:77' '{tenant:42:order:77}:items'",
            "--prefix '{bull}:' emails:wait"),
    PLAN(
            Operands.PLAN,
            "Dry run: what would move, what it takes, what would break.",
            List.of(
                    Flag.HTML,
                    Flag.HTML_NAMES,
                    Flag.TRAFFIC,
                    Flag.MONITOR_LOG,
                    Flag.FORGET_TRAFFIC,
                    Flag.REFERENCES,
                    Flag.WAVES),
            List.of(Group.PACE, Group.CONNECTION, Group.TARGET, Group.METRICS),
            "plan.yaml --html report.html",
            "plan.yaml --traffic 30s"),
    PROXY(
            Operands.OPTIONAL_PLAN,
            "Serve the old names to unchanged applications.",
            List.of(
                    Flag.LISTEN,
                    Flag.ANNOUNCE,
                    Flag.TLS_CERT,
                    Flag.TLS_KEY,
                    Flag.TLS_CLIENT_CA,
                    Flag.TRUSTED_NETWORK,
                    Flag.SWITCHED,
                    Flag.UNORDERED,
                    Flag.READ_FROM,
                    Flag.TAKEOVER,
                    Flag.THREADS,
                    Flag.METRICS_LISTEN),
            List.of(Group.CONNECTION, Group.TARGET),
            "--listen 6380",
            "--listen 0.0.0.0:6380 --announce retag-proxy:6380"),
    INIT(
            Operands.PLAN,
            "Create the gate, so that library clients can join.",
            List.of(Flag.CLIENT_LEASE),
            List.of(Group.CONNECTION, Group.TARGET),
            "plan.yaml"),
    RUN(
            Operands.PLAN,
            "Copy the keys and verify them. The old names stay live.",
            List.of(
                    Flag.FOLLOW,
                    Flag.COPY_ONLY,
                    Flag.WAVES,
                    Flag.SHARD,
                    Flag.TRAFFIC,
                    Flag.MONITOR_LOG,
                    Flag.REFERENCES,
                    Flag.CLIENT_LEASE),
            List.of(Group.PACE, Group.CONNECTION, Group.TARGET, Group.METRICS),
            "plan.yaml --follow",
            "plan.yaml --keys-per-second 5000 --max-duration 30m",
            "plan.yaml --shard 0/3"),
    VERIFY(
            Operands.PLAN,
            "Compare both names of every key. Writes nothing.",
            List.of(),
            List.of(Group.PACE, Group.CONNECTION, Group.TARGET, Group.METRICS),
            "plan.yaml"),
    CUTOVER(
            Operands.PLAN,
            "Make the new names the live ones.",
            List.of(Flag.REFERENCES),
            List.of(Group.HOLD, Group.PACE, Group.CONNECTION, Group.TARGET, Group.METRICS),
            "plan.yaml --min-clients 12",
            "plan.yaml --writers-stopped",
            "plan.yaml --hold-cmd ./pause.sh --switch-cmd ./use-new.sh --release-cmd ./resume.sh"),
    ROLLBACK(
            Operands.PLAN,
            "Make the old names live again, keeping every write.",
            List.of(Flag.LAST_WAVE, Flag.WAVES, Flag.REFERENCES),
            List.of(Group.HOLD, Group.PACE, Group.CONNECTION, Group.TARGET, Group.METRICS),
            "plan.yaml",
            "plan.yaml --writers-stopped"),
    REWRITE(
            Operands.PLAN,
            "Rewrite the key names in values, once the job is switched.",
            List.of(Flag.REFERENCES),
            List.of(Group.HOLD, Group.PACE, Group.CONNECTION, Group.TARGET, Group.METRICS),
            "plan.yaml --writers-stopped",
            "plan.yaml --hold-cmd ./stop.sh --switch-cmd ./use-new.sh --release-cmd ./start.sh"),
    CLEANUP(
            Operands.PLAN,
            "Delete the old keys, which frees their memory.",
            List.of(),
            List.of(Group.PACE, Group.CONNECTION, Group.TARGET, Group.METRICS),
            "plan.yaml"),
    MIGRATE(
            Operands.PLAN,
            "Copy, switch and clean up, from wherever the job stands.",
            List.of(Flag.WAVES, Flag.TRAFFIC, Flag.MONITOR_LOG, Flag.REFERENCES, Flag.CLIENT_LEASE),
            List.of(Group.HOLD, Group.PACE, Group.CONNECTION, Group.TARGET, Group.METRICS),
            "plan.yaml --min-clients 2",
            "plan.yaml --writers-stopped",
            "plan.yaml --waves 8 --min-clients 12 --max-duration 2h"),
    STATUS(
            Operands.OPTIONAL_PLAN,
            "Show a job and what to run next, or list all jobs.",
            List.of(Flag.WATCH, Flag.MAX_DURATION),
            List.of(Group.CONNECTION, Group.TARGET),
            "plan.yaml --watch",
            "--json"),
    LOCATE(
            Operands.KEYS,
            "Show the live name and the node of each key.",
            List.of(Flag.PREFIX),
            List.of(Group.CONNECTION),
            "'{tenant:42}:order:77:items'"),
    PAUSE(
            Operands.PLAN,
            "Make the job's runners wait, wherever they run.",
            List.of(),
            List.of(Group.CONNECTION, Group.TARGET),
            "plan.yaml"),
    RESUME(Operands.PLAN, "Let a paused job go on.", List.of(), List.of(Group.CONNECTION, Group.TARGET), "plan.yaml"),
    THROTTLE(
            Operands.PLAN,
            "Set a job's pace. With no limit, retag finds its own.",
            List.of(Flag.KEYS_PER_SECOND, Flag.BYTES_PER_SECOND, Flag.FULL_SPEED),
            List.of(Group.CONNECTION, Group.TARGET),
            "plan.yaml --keys-per-second 2000",
            "plan.yaml"),
    RESOLVE(
            Operands.PLAN,
            "Settle conflicts, saving each losing value first.",
            List.of(Flag.PREFER, Flag.SAVE, Flag.KEY),
            List.of(Group.PACE, Group.CONNECTION, Group.TARGET),
            "plan.yaml --prefer new --save losers.resp",
            "plan.yaml --prefer old --key '{tenant:42}:order:77:items' --save order-77.resp"),
    RECOVER(
            Operands.PLAN,
            "Rebuild a job's state after an eviction or a failover.",
            List.of(Flag.LIVE, Flag.CLIENT_LEASE),
            List.of(Group.CONNECTION, Group.TARGET),
            "plan.yaml",
            "plan.yaml --live new"),
    ABORT(
            Operands.PLAN,
            "Delete the copies of a job that has switched nothing.",
            List.of(Flag.REFERENCES),
            List.of(Group.PACE, Group.CONNECTION, Group.TARGET, Group.METRICS),
            "plan.yaml"),
    FORGET(
            Operands.PLAN,
            "End a finished or aborted job, and the way back.",
            List.of(Flag.RULES),
            List.of(Group.CONNECTION, Group.TARGET),
            "plan.yaml",
            "plan.yaml --rules"),
    COMPLETION(Operands.SHELL, "Print the completion script for a shell.", List.of(), List.of(), "bash", "zsh");

    /** What follows the command's name. */
    enum Operands {
        NONE("", 0, 0),
        PLAN("PLAN", 1, 1),
        OPTIONAL_PLAN("[PLAN]", 0, 1),
        KEYS("KEY...", 1, Integer.MAX_VALUE),
        SHELL("bash|zsh", 1, 1);

        final String synopsis;
        final int least;
        final int most;

        Operands(String synopsis, int least, int most) {
            this.synopsis = synopsis;
            this.least = least;
            this.most = most;
        }

        boolean isPlan() {
            return this == PLAN || this == OPTIONAL_PLAN;
        }
    }

    final Operands operands;
    final String summary;

    @SuppressWarnings("ImmutableEnumChecker") // List.of
    final List<Flag> own;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<Group> groups;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> examples;

    Verb(Operands operands, String summary, List<Flag> own, List<Group> groups, String... examples) {
        this.operands = operands;
        this.summary = summary;
        this.own = own;
        this.groups = groups;
        this.examples = List.of(examples);
    }

    Set<Group> groups() {
        Set<Group> all = EnumSet.of(Group.OUTPUT);
        all.addAll(groups);
        return all;
    }

    Set<Flag> flags() {
        Set<Flag> all = EnumSet.noneOf(Flag.class);
        all.addAll(own);
        for (Group group : groups()) {
            all.addAll(group.flags());
        }
        return all;
    }

    List<String> examples() {
        return examples.stream()
                .map(rest -> ("retag " + this + " " + rest).strip())
                .toList();
    }

    String synopsis() {
        return (this + " " + operands.synopsis).strip();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
