package dev.retag.it.lab;

import dev.retag.cli.local.LocalCluster;
import dev.retag.cli.local.LocalCluster.Shape;
import dev.retag.engine.Stop;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.Access;
import dev.retag.engine.switchover.SwitchStep;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The fixture of every integration test: an empty cluster of three primaries that is this test's alone, a plan, and
 * ways to fill, run, break and inspect them. Declare it as {@code @AutoClose final Lab lab = Lab.open();}.
 */
public final class Lab implements AutoCloseable {
    private static final Set<String> WITHOUT_PLAN = Set.of("analyze", "slot", "demo");
    private static final Pattern VERSION = Pattern.compile("v=(\\d+)\\.(\\d+)");

    private final Clusters.Loan loan;
    private final Deque<AutoCloseable> owned = new ConcurrentLinkedDeque<>();
    private final Map<String, String> env =
            new HashMap<>(Map.of("PATH", System.getenv("PATH"), "RETAG_TRAFFIC", "off"));
    private final Path dir;
    private final Db db;
    private final Oracle oracle;
    private String login = "";

    private Lab(Shape shape) {
        loan = Clusters.borrow(shape);
        db = newDb();
        oracle = new Oracle(db);
        try {
            dir = Files.createTempDirectory(Files.createDirectories(Path.of("target", "labs")), "")
                    .toAbsolutePath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        plan(Orders.PLAN);
    }

    /** Three primaries. Flags are for what {@link #configure} cannot set, as each set of them needs its own servers. */
    public static Lab open(String... serverFlags) {
        return new Lab(new Shape(0, false, List.of(serverFlags)));
    }

    /** Three primaries with one replica each. */
    public static Lab withReplicas(String... serverFlags) {
        return new Lab(new Shape(1, false, List.of(serverFlags)));
    }

    /** {@link #url} is rediss://, and the servers want a client certificate: see {@link #certificates}. */
    public static Lab withTls(String... serverFlags) {
        return new Lab(new Shape(0, true, List.of(serverFlags)));
    }

    public static Certificates certificates() {
        return Clusters.CERTIFICATES;
    }

    /** Whether the servers are in containers, which do not see this machine's files. */
    public static boolean usesContainers() {
        return Clusters.areContainers();
    }

    public static boolean isValkey() {
        return Clusters.version().startsWith("Valkey");
    }

    /** Compares the server's own version number, be it Redis's or Valkey's. */
    public static boolean isAtLeast(int major, int minor) {
        Matcher version = VERSION.matcher(Clusters.version());
        return version.find()
                && Integer.parseInt(version.group(1)) * 100 + Integer.parseInt(version.group(2)) >= major * 100 + minor;
    }

    public static boolean hasFieldDeadlines() {
        return isValkey() ? isAtLeast(9, 0) : isAtLeast(7, 4);
    }

    public Db db() {
        return db;
    }

    /** A client with connections of its own, for another thread. */
    public Db newDb() {
        return own(new Db(loan.cluster().members(), 30_000));
    }

    public Oracle oracle() {
        return oracle;
    }

    public Faults faults() {
        return new Faults(newDb(), oracle);
    }

    /** A scratch folder. */
    public Path dir() {
        return dir;
    }

    /** The environment that retag runs in. Tests may change it. Traffic is off in it, which saves 5 s a busy wave. */
    public Map<String, String> env() {
        return env;
    }

    /** Closes this with the lab, before whatever was opened earlier. */
    public <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    /** The address of a primary, with the credentials of {@link #logInAs} if there are any. */
    public String url() {
        LabNode node = db.primaries().stream()
                .filter(primary -> Db.describe(primary).length > 0)
                .findFirst()
                .orElseThrow();
        return (loan.shape().tls() ? "rediss://" : "redis://") + login + LocalCluster.HOST + ":" + node.announcedPort();
    }

    public Path plan() {
        return dir.resolve("plan.yaml");
    }

    public void plan(String yaml) {
        try {
            Files.writeString(plan(), yaml);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** CONFIG SET on every node, for this test only. */
    public void configure(String setting, Object value) {
        db.nodes().forEach(node -> node.call("CONFIG", "SET", setting, value));
    }

    /** Creates or replaces an ACL user on every node, for this test only. It may be "default". */
    public void addUser(String user, String password, String rules) {
        List<String> words = List.of(rules.strip().split("\\s+"));
        db.nodes().forEach(node -> node.call("ACL", "SETUSER", user, "reset", "on", ">" + password, words));
    }

    /** Makes retag connect as a new user with these ACL rules, such as "~* &* +@all -config". */
    public void logInAs(String user, String password, String rules) {
        addUser(user, password, rules);
        login = user + ":" + password + "@";
    }

    /** Four small keys an order, from order 0: head (hash), items (list), bids (sorted set), note (expiring string). */
    public void seed(int orders) {
        db.bulk(Orders.small(orders));
    }

    public void seedEveryType() {
        db.bulk(Orders.everyType());
    }

    /** How many keys have new names. */
    public int copies() {
        return oracle.keys(Orders.NEW_NAMES).size();
    }

    /** The sum of an INFO field over the primaries. */
    public long total(String section, String field) {
        return db.primaries().stream()
                .mapToLong(node -> Long.parseLong(node.info(section, field)))
                .sum();
    }

    /** How often the primaries have run a command, by its name in INFO commandstats. */
    public long calls(String command) {
        return db.primaries().stream()
                .mapToLong(node -> node.commandStat(command, "calls"))
                .sum();
    }

    /** Runs {@code retag VERB PLAN --url URL --json FLAGS} in this JVM, and asserts that it exits 0. */
    public Outcome retag(String verb, Object... flags) {
        return attempt(verb, flags).expectExit(0);
    }

    /** The same, whatever the exit code. */
    public Outcome attempt(String verb, Object... flags) {
        return start(verb, flags).await();
    }

    /** The same, in the background. */
    public Run start(String verb, Object... flags) {
        return start(step -> {}, verb, flags);
    }

    /** The same. {@code steps} hears each step of a switch just before it is taken, and may hold it up. */
    public Run start(Consumer<SwitchStep> steps, String verb, Object... flags) {
        return own(new Run(arguments(verb, flags), Map.copyOf(env), steps));
    }

    /** Runs retag in this JVM with exactly these arguments. */
    public Outcome cli(Object... arguments) {
        return startCli(arguments).await();
    }

    public Run startCli(Object... arguments) {
        return own(new Run(Stream.of(arguments).map(String::valueOf).toList(), Map.copyOf(env), step -> {}));
    }

    /** The same as {@link #start}, as a process of its own. */
    public Spawned spawn(String verb, Object... flags) {
        return own(new Spawned(List.of("dev.retag.cli.Main"), arguments(verb, flags), env, dir));
    }

    /** The same, with exactly these arguments. */
    public Spawned spawnCli(Object... arguments) {
        return own(new Spawned(
                List.of("dev.retag.cli.Main"),
                Stream.of(arguments).map(String::valueOf).toList(),
                env,
                dir));
    }

    /** Starts a process, which freezes itself just before it first takes this step: see {@link Spawned#awaitFrozen}. */
    public Spawned spawnToFreezeAt(SwitchStep step, String verb, Object... flags) {
        return own(new Spawned(List.of(FreezeAtStep.class.getName(), step.name()), arguments(verb, flags), env, dir));
    }

    /** Starts writers that are held and switched by shell commands, as behind a feature flag. */
    public Workload workload(FeatureFlag flag) {
        return own(new Workload(this, loan.shape().replicas() > 0, flag::reader));
    }

    /** Starts writers that use the old names and ignore the gate. */
    public Workload workload() {
        return own(new Workload(this, loan.shape().replicas() > 0, () -> (name, write) -> write.accept(name)));
    }

    /** Starts {@link Workload#WRITERS} writers that go through the client library. The job's gate must exist. */
    public Workload gatedWorkload() {
        return own(new Workload(this, loan.shape().replicas() > 0, () -> new Gated(db.nodes())));
    }

    /** Starts {@link Workload#WRITERS} writers that use the old names, each through the next proxy's port. */
    public Workload proxiedWorkload(IntSupplier ports) {
        return own(new Workload(this, loan.shape().replicas() > 0, () -> new Proxied(ports.getAsInt())));
    }

    /** The engine's own connection to the cluster. */
    public Cluster connect() {
        return own(Cluster.connect(Access.of(url()), new Stop()));
    }

    /** Starts {@code run --follow} and returns when it is in sync. */
    public Run follow(Object... flags) {
        Run runner = start(
                "run", Stream.concat(Stream.of("--follow"), Stream.of(flags)).toArray());
        awaitSync(runner);
        return runner;
    }

    /** Returns when this {@code run --follow} is in sync. */
    public void awaitSync(Running follower) {
        follower.until("the sync", () -> {
            Waits.pause(250);
            Outcome status = retag("status");
            return status.text("phase").equals("synced")
                    && status.json().required("following").asBoolean();
        });
    }

    @Override
    public void close() {
        try {
            for (AutoCloseable resource; (resource = owned.poll()) != null; ) {
                resource.close();
            }
        } catch (Exception | AssertionError e) {
            loan.cluster().close();
            throw new AssertionError("Something that the test started did not end", e);
        }
        Clusters.giveBack(loan);
    }

    private List<String> arguments(String verb, Object... flags) {
        List<String> arguments = new ArrayList<>(List.of(verb));
        if (!WITHOUT_PLAN.contains(verb)) {
            arguments.add(plan().toString());
        }
        arguments.addAll(List.of("--url", url(), "--json"));
        Stream.of(flags).map(String::valueOf).forEach(arguments::add);
        return arguments;
    }
}
