package dev.retag.proxy.observe;

import static java.util.Objects.requireNonNull;

import dev.retag.client.names.Key;
import dev.retag.client.protocol.Sighting;
import dev.retag.proxy.route.CommandRouter;
import dev.retag.proxy.route.JobNames;
import dev.retag.proxy.route.Location;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.upstream.Backend;
import dev.retag.proxy.upstream.Login;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Parting;
import dev.retag.redis.split.Tie;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Looks at one loop's operations for what a switch would break. Each case is worked out once in a while, not each time. */
public final class Observer {
    private final SightingSink sightings;
    private final Backend backend;
    private final Counters counters;
    private final RightsCheck rights;
    private final @Nullable TrafficRecorder traffic;
    private final Recently<Long> shapes = new Recently<>(Duration.ofSeconds(10));
    private final Recently<String> cases = new Recently<>(Duration.ofSeconds(10));

    public Observer(SightingSink sightings, Backend backend, Counters counters) {
        this(sightings, backend, counters, null);
    }

    /** @param traffic null to count none */
    public Observer(SightingSink sightings, Backend backend, Counters counters, @Nullable TrafficRecorder traffic) {
        this.traffic = traffic;
        this.sightings = sightings;
        this.backend = backend;
        this.counters = counters;
        this.rights = new RightsCheck(backend, this);
    }

    /** A command, alone or inside a transaction, that has been routed. */
    public void onCommand(Login login, Statement statement, Placement keys) {
        if (keys.isPending()) {
            rights.check(login, statement, keys);
        }
        Naming naming = keys.naming();
        switch (statement.treatment()) {
            case FUNCTION -> {
                if (!statement.callsPlainFunction()) {
                    unmapped(statement, keys);
                }
            }
            case SCRIPT -> {
                if (requireNonNull(statement.script()).lua().escapes()) {
                    unmapped(statement, keys);
                }
            }
            case SORT, EXPORT -> {
                String limit = CommandRouter.limit(
                        statement, keys, backend.clusters().endpoint(false).database());
                if (limit != null && !onKeys(naming, statement::title, statement.uses())) {
                    refused(naming, statement.title(), limit);
                }
            }
            case MODULE ->
                refused(
                        naming,
                        statement.title(),
                        "it names no key, so it reaches one node, which will not have the keys that move");
            default -> {}
        }
    }

    /** A whole operation outside MULTI. */
    public void onOperation(Statement statement, Placement keys, String host) {
        if (traffic != null) {
            traffic.onOperation(statement, host);
        }
        if (!keys.isParted()
                || !isNewShape(
                        statement.title().hashCode(),
                        keys.all(),
                        keys.isPending() || !statement.splitting().needsNoPlan())) {
            return;
        }
        if (!statement.splitting().needsNoPlan()) {
            onKeys(keys.naming(), statement::title, statement.uses());
            return;
        }
        for (JobNames job : jobsOf(keys.all())) {
            Sighting parted = sighting(job, keys.naming(), statement.title(), statement.uses());
            if (parted != null) {
                sightings.add(job, new Sighting(Sighting.SPLIT_COMMAND, parted.command(), parted.keys(), ""));
            }
        }
    }

    public void onTransaction(List<Key> watched, List<Statement> statements, Placement keys, String host) {
        if (traffic != null) {
            traffic.onTransaction(watched, statements, host);
        }
        if (!keys.isParted()) {
            return;
        }
        int kind = statements.stream()
                        .mapToInt(each -> each.title().hashCode())
                        .distinct()
                        .sum()
                + Math.min(1, watched.size());
        if (isNewShape(kind, keys.all(), true)) {
            onKeys(
                    keys.naming(),
                    () -> statements.stream()
                            .map(Statement::title)
                            .distinct()
                            .limit(8)
                            .collect(Collectors.joining(" ", watched.isEmpty() ? "MULTI " : "WATCH MULTI ", "")),
                    CommandRouter.uses(
                            watched,
                            statements,
                            key -> keys.naming().locate(key).eventualHome()));
        }
    }

    /** A script that has used names which do not share its tag. {@code home} is where it ran. */
    public void onReport(Statement statement, Placement home, List<KeyUse> others) {
        Naming naming = home.naming();
        List<KeyUse> uses = new ArrayList<>();
        if (home.size() > 0) {
            uses.add(new KeyUse(home.main().asked(), Tie.REPLY_USED, true));
        }
        uses.addAll(others);
        List<Location> keys = uses.stream().map(use -> naming.locate(use.key())).toList();
        if (traffic != null && !others.isEmpty() && jobsOf(keys).isEmpty()) {
            traffic.onBuiltNames(statement, uses);
        }
        int ties = (int) others.stream().filter(use -> use.tie() != Tie.NONE).count();
        if (!others.isEmpty()
                && isNewShape(statement.title().hashCode() + Math.min(ties, 2) + 1, keys, true)
                && !onKeys(naming, statement::title, uses)) {
            add(
                    naming.jobs(),
                    new Sighting(
                            Sighting.BUILT_NAME,
                            statement.title(),
                            List.of(others.get(others.size() - 1).key()),
                            ""));
        }
    }

    /** Returns whether some job's rules part the keys. */
    private boolean onKeys(Naming naming, Supplier<String> title, List<KeyUse> uses) {
        boolean parted = false;
        for (JobNames job :
                jobsOf(uses.stream().map(use -> naming.locate(use.key())).toList())) {
            Sighting sighting = sighting(job, naming, title.get(), uses);
            if (sighting != null) {
                parted = true;
                if (!isAllowedByEarlierJob(job, naming, uses, sighting)
                        && cases.isDue(
                                job.job() + sighting.field(job.mapping()),
                                backend.loop().nanoTime())) {
                    sightings.add(job, sighting);
                }
            }
        }
        return parted;
    }

    /** A key that an earlier job made independent stays so, but a runner judges a sighting by its own plan alone. */
    private static boolean isAllowedByEarlierJob(JobNames job, Naming naming, List<KeyUse> uses, Sighting sighting) {
        return Parting.of(uses, key -> naming.locate(key).eventualHome(), naming::isIndependent)
                        instanceof Parting.Split
                && Parting.of(KeyUse.of(sighting), job.mapping(), job.onTarget(), job.relaxations())
                        instanceof Parting.Refused;
    }

    private static List<JobNames> jobsOf(List<Location> keys) {
        return keys.stream()
                .map(Location::job)
                .filter(job -> job != null && !job.forgotten())
                .distinct()
                .toList();
    }

    private static @Nullable Sighting sighting(JobNames job, Naming naming, String title, List<KeyUse> uses) {
        List<KeyUse> asTheJobSees = uses.stream()
                .map(use -> {
                    Location key = naming.locate(use.key());
                    return new KeyUse(job.equals(key.job()) ? key.oldName() : key.live(), use.tie(), use.writes());
                })
                .toList();
        return KeyUse.sighting(job.mapping(), job.onTarget(), title, asTheJobSees, "");
    }

    /** A cheap stand-in for the case: the names without their words that have digits, which are likely to be ids. */
    private boolean isNewShape(int kind, List<Location> keys, boolean counts) {
        if (!counts) {
            return false;
        }
        counters.add(Counter.FINDINGS, 1);
        long shape = keys.stream()
                .mapToInt(key -> shapeHash(key.asked().bytes()))
                .distinct()
                .asLongStream()
                .sum();
        long tags = keys.stream()
                .filter(Location::moves)
                .mapToInt(Location::eventualPlace)
                .distinct()
                .limit(2)
                .count();
        return shapes.isDue(
                ((long) kind << 32) + 3 * shape + tags, backend.loop().nanoTime());
    }

    private static int shapeHash(byte[] name) {
        int hash = 0;
        int word = 0;
        boolean digit = false;
        for (byte b : name) {
            if (Character.isLetterOrDigit(b)) {
                word = 31 * word + b;
                digit |= b <= '9';
            } else {
                hash = 31 * (31 * hash + (digit ? 0 : word)) + b;
                word = 0;
                digit = false;
            }
        }
        return 31 * hash + (digit ? 0 : word);
    }

    /** Nothing maps the names that it builds, and it can build an old name wherever old names are. */
    private void unmapped(Statement statement, Placement keys) {
        Naming naming = keys.naming();
        List<JobNames> jobs = keys.size() == 0
                ? naming.jobs()
                : keys.moves()
                        ? jobsOf(keys.all())
                        : naming.jobsIn(keys.main().live().slot());
        List<Key> example = keys.all().stream()
                .sorted(Comparator.comparing(key -> !key.moves()))
                .limit(1)
                .map(Location::oldName)
                .toList();
        add(jobs, new Sighting(Sighting.BUILT_NAME, statement.title(), example, ""));
    }

    /** The proxy refuses what a node would run, now or after the switch. */
    public void refused(Naming naming, String command, String why) {
        add(naming.jobs(), new Sighting(Sighting.PROXY_LIMIT, command, List.of(), why));
    }

    /** The proxy answers, but not quite as the node would. */
    public void differs(Naming naming, String command, String how) {
        add(naming.jobs(), new Sighting(Sighting.PROXY_DIFFERS, command, List.of(), how));
    }

    /** @param missing the right that the user lacks, if it is not that to the key's new name */
    public void lacksRight(List<JobNames> jobs, Login login, List<Key> keys, String missing) {
        add(
                jobs,
                new Sighting(
                        Sighting.PROXY_ACL,
                        "user " + Naming.key(login.credentials().user()),
                        keys,
                        missing));
    }

    /** @param what "pipelined commands", which {@code pipelines: unordered} cures, or "pipelined operations across tags" */
    public void slowedByOrder(JobNames job, String what, long roundTrips) {
        add(
                List.of(job),
                new Sighting(
                        Sighting.PIPELINE_ORDER,
                        what,
                        List.of(),
                        "one connection would need " + roundTrips + " more round trips a second"));
    }

    private void add(List<JobNames> jobs, Sighting sighting) {
        for (JobNames job : jobs) {
            if (!job.forgotten()) {
                counters.add(Counter.FINDINGS, 1);
                if (cases.isDue(
                        job.job() + sighting.code() + sighting.command(),
                        backend.loop().nanoTime())) {
                    sightings.add(job, sighting);
                }
            }
        }
    }
}
