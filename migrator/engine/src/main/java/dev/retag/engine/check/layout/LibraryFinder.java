package dev.retag.engine.check.layout;

import dev.retag.client.names.Key;
import dev.retag.engine.check.layout.Layout.Sign;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Recognises libraries: by names as a scan lists them, then by the types of a few keys. Its memory is bounded. */
public final class LibraryFinder {
    /** Units whose names differ only in their numbers meet the same rules, so a few of them are enough. */
    private static final int MAX_ALIKE = 100;

    private static final int MAX_CANDIDATES = 20_000;
    private static final int LONGEST_NAME = 1024;
    private static final int BATCH = 100;
    private static final int MAX_EXAMPLES = 64;
    private static final int NAMES_BEFORE_SAMPLING = 1000;
    private static final int THEN_ONE_IN = 256;

    private record Anchor(Layout layout, Sign sign) {}

    private record Place(Layout layout, String unit) {}

    private record Candidate(Anchor anchor, Template.Match match, Key seen) {
        List<Sign> signs() {
            return Stream.concat(
                            Stream.of(anchor.sign),
                            anchor.layout.proofs.stream().flatMap(List::stream))
                    .toList();
        }

        Key nameOf(Sign sign) {
            return Unit.key(sign.name().fill(match.unit(), match.id()));
        }
    }

    private static final List<Anchor> ALL_ANCHORS = Layouts.ALL.stream()
            .flatMap(layout -> layout.anchors.stream().map(sign -> new Anchor(layout, sign)))
            .toList();

    /** For each ending of a name, the anchors that can fit. */
    private static final Anchor[][] ANCHORS = IntStream.range(0, Template.ENDINGS)
            .mapToObj(ending -> ALL_ANCHORS.stream()
                    .filter(anchor -> anchor.sign.name().mayHaveEnding(ending))
                    .toArray(Anchor[]::new))
            .toArray(Anchor[][]::new);

    private final Map<Place, Candidate> candidates = new LinkedHashMap<>();
    private final Map<Place, Integer> alike = new HashMap<>();
    private final Map<Layout, Integer> perLayout = new HashMap<>();
    private final Flows flows = new Flows();

    /** One name of each shape, for a library that leaves no mark in its names. */
    private final Map<String, Key> examples = new LinkedHashMap<>();

    private long offered;

    public void offer(Key key) {
        if (key.length() == 0 || key.length() > LONGEST_NAME) {
            return;
        }
        String name = Unit.text(key);
        for (Anchor anchor : ANCHORS[Template.ending(name)]) {
            Template.Match match = anchor.sign.name().match(name);
            if (match != null) {
                nominate(new Candidate(anchor, match, key));
            }
        }
        flows.offer(name);
        if ((++offered <= NAMES_BEFORE_SAMPLING || offered % THEN_ONE_IN == 0)
                && examples.size() < MAX_EXAMPLES
                && key.tag() != null) {
            examples.putIfAbsent(Libraries.shapeOf(name), key);
        }
    }

    /** A later key replaces an earlier one of its unit, which may have expired by the end of the scan. */
    private void nominate(Candidate candidate) {
        Layout layout = candidate.anchor.layout;
        String unit = candidate.match.unit();
        Place place = new Place(layout, unit);
        if (candidates.replace(place, candidate) == null
                && perLayout.getOrDefault(layout, 0) < MAX_CANDIDATES
                && alike.merge(new Place(layout, Libraries.shapeOf(unit)), 1, Integer::sum) <= MAX_ALIKE) {
            perLayout.merge(layout, 1, Integer::sum);
            if (Unit.key(unit).tag() != null && layout.units.matcher(unit).matches()) {
                candidates.put(place, candidate);
            }
        }
    }

    /**
     * Looks at the keys of the candidates that are {@code wanted}.
     *
     * @param mayBeLocked whether these keys, which no library accounts for, may be plain objects of Redisson's
     */
    public Libraries confirm(Commands cluster, Predicate<Unit> wanted, Predicate<List<Key>> mayBeLocked) {
        List<Candidate> ordered = candidates.values().stream()
                .filter(candidate -> wanted.test(unit(candidate)))
                .sorted(Comparator.comparingInt(candidate -> Layouts.ALL.indexOf(candidate.anchor.layout)))
                .toList();
        Map<String, Unit> units = new TreeMap<>();
        for (int from = 0; from < ordered.size(); from += BATCH) {
            proven(cluster, ordered.subList(from, Math.min(ordered.size(), from + BATCH)))
                    .forEach(candidate -> units.putIfAbsent(candidate.match.unit(), unit(candidate)));
        }
        List<Unit> standIns = units.values().stream()
                .filter(unit ->
                        alike.getOrDefault(new Place(unit.layout(), Libraries.shapeOf(unit.name())), 0) > MAX_ALIKE)
                .toList();
        Libraries known = new Libraries(units, standIns, List.of());
        List<Unit> plain = examples.values().stream()
                .filter(key -> known.ownerOf(key).isEmpty())
                .map(key -> new Unit(Layouts.REDISSON_LOCKS, Unit.text(key), key))
                .filter(wanted)
                .toList();
        // Where Redisson's own names exist, they are the evidence, even if the plan keeps them all with their objects.
        if (!plain.isEmpty()
                && candidates.values().stream().noneMatch(candidate -> isRedissons(candidate.seen))
                && units.values().stream().noneMatch(unit -> unit.layout().split() == Layout.Split.WITH_COMPANIONS)
                && mayBeLocked.test(plain.stream().map(Unit::seen).toList())) {
            plain.forEach(unit -> units.putIfAbsent(unit.name(), unit));
        }
        return new Libraries(units, standIns, flows.read(cluster, known));
    }

    private static boolean isRedissons(Key key) {
        return Unit.text(key).contains("redisson_");
    }

    private static Unit unit(Candidate candidate) {
        return new Unit(candidate.anchor.layout, candidate.match.unit(), candidate.seen);
    }

    private static List<Candidate> proven(Commands cluster, List<Candidate> batch) {
        List<Command> questions = new ArrayList<>();
        for (Candidate candidate : batch) {
            for (Sign sign : candidate.signs()) {
                if (!sign.type().isEmpty()) {
                    Key name = candidate.nameOf(sign);
                    questions.add(
                            sign.field().isEmpty()
                                    ? Command.of("TYPE", name)
                                    : Command.of("HMGET", name, sign.field()));
                }
            }
        }
        Iterator<ServerReply> answers = cluster.callAll(questions).iterator();
        List<Candidate> proven = new ArrayList<>();
        for (Candidate candidate : batch) {
            Set<Sign> present = new HashSet<>();
            for (Sign sign : candidate.signs()) {
                if (sign.type().isEmpty() || shows(sign, answers.next())) {
                    present.add(sign);
                }
            }
            if (present.contains(candidate.anchor.sign)
                    && candidate.anchor.layout.proofs.stream().anyMatch(present::containsAll)) {
                proven.add(candidate);
            }
        }
        return proven;
    }

    private static boolean shows(Sign sign, ServerReply answer) {
        return !answer.isError()
                && (answer.isList()
                        ? !answer.items().get(0).isNil()
                        : answer.text().equals(sign.type()));
    }
}
