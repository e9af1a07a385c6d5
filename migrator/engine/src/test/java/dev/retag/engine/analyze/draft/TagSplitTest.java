package dev.retag.engine.analyze.draft;

import static dev.retag.engine.analyze.draft.Keyspace.word;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.plan.PlanFile;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Parting;
import dev.retag.redis.split.Tie;
import dev.retag.redis.traffic.KeyedOperation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TagSplitTest {
    @TempDir
    Path folder;

    private final Keyspace keys = new Keyspace();
    private Mapping mapping;
    private boolean relax;
    private Plan plan;

    @Test
    void oneKindOfEntityMovesTheBracePastItsIdAndItsCounterStays() {
        orders().with("{t}:order:sequence", "{t}:config", "lock:{t}:order:7").with(300, n -> "{t}:order:" + n);

        draft(keys.profile());

        assertThat(mapping.rules())
                .containsExactly(
                        new Rule("lock:{t}:order:<id>", "lock:{t:order:<id>}"),
                        new Rule("{t}:order:<id>:<rest*>", "{t:order:<id>}:<rest>"),
                        new Rule("{t}:order:<id>", "{t:order:<id>}"));
        assertThat(mapping.keep()).containsExactlyInAnyOrder("{t}:config", "{t}:order:sequence");
    }

    @Test
    void keysWithOneIdStayTogetherWhereverItStands() {
        orders().with(300, n -> "{t}:order:notes:" + n)
                .with(300, n -> "{t}:cache:order_" + n + "_total")
                .with(300, n -> "seen:" + n + ":{t}")
                .with(300, n -> "{t}:order:" + n + ":line:" + (n + 1000));

        draft(keys.profile());

        assertThat(Stream.of(
                                "{t}:order:7:head",
                                "{t}:order:notes:7",
                                "{t}:cache:order_7_total",
                                "seen:7:{t}",
                                "{t}:order:7:line:1007")
                        .map(this::tagOf))
                .containsOnly("t:7");
    }

    @Test
    void anIdWithAPrefixIsReadAlikeInEveryFamily() {
        orders().with(20, n -> "{t}:order:ORD-" + n + ":head").with(20, n -> "{t}:invoice:ORD-" + n);

        draft(keys.profile());

        assertThat(tagOf("{t}:order:ORD-7:head")).isEqualTo(tagOf("{t}:invoice:ORD-7"));
    }

    @Test
    void anIdWithFewValuesIsPassedOverForOneThatSpreads() {
        keys.with(900, n -> "{t}:2025:shard:" + n % 3 + ":order:" + n);

        draft(keys.profile());

        assertThat(tagOf("{t}:2025:shard:1:order:700")).isEqualTo("t:700");
    }

    @Test
    void aFewPlainWordsAreSplitByTheFirstThatDiffers() {
        keys.with(20, n -> "{t}:user:" + word(n) + ":profile").with(20, n -> "{t}:user:" + word(n) + ":cart");

        draft(keys.profile());

        assertThat(mapping.rules()).containsExactly(new Rule("{t}:user:<id>:<rest*>", "{t:user:<id>}:<rest>"));
    }

    @Test
    void aNewTagHasNoDoubledSeparator() {
        draft(keys.with(300, n -> "{t}::orders::" + n).profile());

        assertThat(tagOf("{t}::orders::7")).isEqualTo("t:orders:7");
    }

    @Test
    void anyByteInANameSurvivesThePlanFile() {
        Random random = new Random(3);
        for (int family = 0; family < 40; family++) {
            byte[] noise = new byte[12];
            random.nextBytes(noise);
            String lead = "{t}:x'\\\"<#\\\\x41" + Key.of(noise) + "z:";
            keys.with(5, n -> lead + n + ":\\n");
        }

        draft(keys.profile());

        assertThat(keys.keys).allMatch(key -> mapping.forward(key) != null);
    }

    @Test
    void draftsForRandomLayoutsNeitherCollideNorChain() {
        List<String> parts = List.of("#", "#", "a", "b", "order", "a_#", "#.#", "", "}", "{x}", "\\xff#", "w#");
        List<String> separators = List.of(":", ":", ":", "/", "_", "");
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            keys.keys.clear();
            for (int family = random.nextInt(6); family >= 0; family--) {
                StringBuilder layout =
                        new StringBuilder(List.of("", "", "lock:", "#:").get(random.nextInt(4)) + "{t}");
                for (int part = random.nextInt(4); part >= 0; part--) {
                    layout.append(separators.get(random.nextInt(separators.size())))
                            .append(parts.get(random.nextInt(parts.size())));
                }
                keys.with(1 + random.nextInt(80), n -> layout.toString().replace("#", String.valueOf(n)));
            }
            TagProfile profile = keys.profile();
            if (TagSplit.of(profile, new TagSplit.Options(100, relax)).moving().keys() > 0) {
                draft(profile);
            }
        }
    }

    @Test
    void trafficWithinAnEntityChangesNothing() {
        TagProfile profile = orders().profile();
        use(profile, "{t}:order:1:head", "{t}:order:1:items");

        draft(profile);

        assertThat(mapping.keep()).isEmpty();
        assertThat(tagOf("{t}:order:1:head")).isEqualTo("t:order:1");
    }

    @Test
    void anEntityUsedWithASharedKeyStaysWholeAndSoDoesWhatIsUsedWithIt() {
        TagProfile profile = orders().with(200, n -> "{t}:user:" + n + ":name")
                .with(200, n -> "{t}:user:" + n + ":mail")
                .with(200, n -> "{t}:cart:" + n)
                .profile();
        use(profile, "{t}:cart:5", "{t}:user:5:mail");
        use(profile, "{t}:user:3:name", "{t}:online");

        draft(profile);

        assertThat(Stream.of("{t}:user:9:name", "{t}:user:9:mail", "{t}:cart:9").map(this::tagOf))
                .containsOnly("t");
        assertThat(tagOf("{t}:order:9:head")).isEqualTo("t:order:9");
    }

    @Test
    void keysUsedTogetherAreCutAtTheIdTheyShare() {
        TagProfile profile = new Keyspace()
                .with(600, n -> "{t}:invoice:" + (n + 1000) + ":customer:" + n % 200)
                .with(200, n -> "{t}:customer:" + n)
                .profile();
        use(profile, "{t}:customer:5", "{t}:invoice:1205:customer:5");

        draft(profile);

        assertThat(Stream.of("{t}:customer:9", "{t}:invoice:1409:customer:9").map(this::tagOf))
                .containsOnly("t:9");
    }

    @Test
    void aLockSeenOnlyInTrafficMovesWithItsEntity() {
        TagProfile profile = orders().profile();
        use(profile, "lock:{t}:order:1", "{t}:order:1:head");

        draft(profile);

        assertThat(tagOf("lock:{t}:order:8")).isEqualTo("t:order:8");
    }

    @Test
    void whenTrafficTiesTheOnlyEntityJustTheTiedFamilyStaysAndTheDraftWarns() {
        TagProfile profile = orders().profile();
        use(profile, "{t}:order:1:head", "{t}:order:2:head");

        draft(profile);

        assertThat(tagOf("{t}:order:9:head")).isEqualTo("t");
        assertThat(tagOf("{t}:order:9:items")).isEqualTo("t:order:9");
        assertThat(new SplitAdvice(TagSplit.of(profile, new TagSplit.Options(100, relax))).warnings())
                .anyMatch(warning -> warning.contains("no longer share a slot"));
    }

    @Test
    void whenTrafficTiesEverythingTheObstacleNamesTheCommand() {
        TagProfile profile = keys.with(300, n -> "{t}:price:" + n).profile();
        use(profile, "{t}:price:1", "{t}:price:2");

        TagSplit split = TagSplit.of(profile, new TagSplit.Options(100, relax));

        assertThat(split.moving().keys()).isZero();
        assertThat(new SplitAdvice(split).obstacle()).contains("MULTI {t}:price:<id>");
    }

    @Test
    void withNothingRelaxedEachSmallerGroupOfTiedKeysMovesAsOneAndNoRealIdIsQuoted() {
        draft(shop());

        assertThat(Stream.of("{t}:order:5:head", "{t}:ledger", "{t}:page:5", "{t}:session:7005")
                        .map(this::tagOf))
                .containsExactly("t", "t", "t:all-page", "t:all-session");
        assertThat(plan.relaxations().patterns()).isEmpty();
        assertThat(folder.resolve("draft.yaml")).content().doesNotContain("7001");
    }

    @Test
    void relaxingFreesWhatCanFollowAndKeepsSmallOrDecidingKeysTogether() {
        relax = true;

        draft(shop());

        assertThat(plan.relaxations().patterns()).containsExactlyInAnyOrder("{t}:ledger", "{t}:open", "{t}:page:<id>");
        assertThat(Stream.of("{t}:order:5:head", "{t}:page:5", "{t}:session:7005", "{t}:banner:3")
                        .map(this::tagOf))
                .containsExactly("t:5", "t:5", "t", "t:all-banner");
        assertThat(folder.resolve("draft.yaml")).content().contains("a moment apart from the other keys of EVALSHA 01");
    }

    @Test
    void blockersSayWhatEachOperationTiesDownAndWhatCanBeSplitAfterEachCure() {
        Blockers blockers = Blockers.of(List.of(shop()));

        assertThat(blockers.splitNow()).isZero();
        assertThat(blockers.list())
                .map(each -> each.operation() + " " + each.calls() + " " + each.bytes() + " " + each.splitAfter() + " "
                        + each.independent())
                .containsExactly(
                        "EVALSHA 01 50 60000 60000 [{t}:ledger, {t}:open]",
                        "MSET 40 20000 80000 [{t}:page:<id>]",
                        "MSETNX 30 10000 90000 []",
                        "MSET 1 500 90500 [{t}:banner:<id>]");
    }

    @Test
    void whateverTheOperationsTheDraftAllowsEach() {
        List<String> forms = List.of(
                "{t}:order:#:head",
                "{t}:order:#:items",
                "{t}:cart:#",
                "{t}:user:#:name",
                "{t}:total",
                "{t}:log",
                "lock:{t}:cart:#");
        for (int seed = 0; seed < 150; seed++) {
            Random random = new Random(seed);
            keys.keys.clear();
            forms.forEach(form ->
                    keys.with(form.contains("#") ? 3 + random.nextInt(200) : 1, n -> form.replace("#", "" + n)));
            TagProfile profile = keys.profile();
            for (int left = 1 + random.nextInt(4); left > 0; left--) {
                use(
                        profile,
                        "OP" + left,
                        10,
                        random.ints(2 + random.nextInt(2), 0, forms.size())
                                .mapToObj(at -> forms.get(at).replace("#", "" + random.nextInt(2))
                                        + (random.nextInt(4) == 0 ? "!" : ""))
                                .toArray(String[]::new));
            }
            relax = seed % 2 == 0;
            if (TagSplit.of(profile, new TagSplit.Options(100, relax)).moving().keys() > 0) {
                draft(profile);

                assertThat(profile.uses())
                        .as("seed %d", seed)
                        .noneMatch(use ->
                                use.under(mapping, plan.relaxations()::isIndependent) instanceof Parting.Refused);
                assertThat(tagOf("lock:{t}:cart:2")).as("seed %d", seed).isEqualTo(tagOf("{t}:cart:2"));
            }
        }
    }

    @Test
    void aKeyIsNotPartedFromOneWhoseNameHoldsItsOwnUntilBothAreSeenUsedApart() {
        orders().with("{t}:tags")
                .with(300, n -> "{t}:tags:" + n)
                .with(3, n -> "{t}:map:" + n)
                .with(600, n -> "{t}:map:" + n % 3 + ":" + (n + 1000));
        TagProfile profile = keys.profile();

        draft(profile);
        assertThat(Stream.of("{t}:tags:5", "{t}:map:1", "{t}:map:1:1001").map(this::tagOf))
                .containsExactly("t", "t:1", "t:1");

        profile.observeLoad(2, List.of(Key.of("{t}:tags"), Key.of("{t}:tags:9")));
        draft(profile);
        assertThat(tagOf("{t}:tags:5")).isEqualTo("t:5");
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 300})
    void anIdThatIsFollowedByOneOfAFewWordsEndsAtItsUnderscore(int users) {
        for (String part : List.of("settings", "job_weights", "client_last_seen")) {
            keys.with(users, n -> "b_{t}-" + word(n) + "_" + part);
        }

        draft(keys.profile());

        assertThat(mapping.rules()).containsExactly(new Rule("b_{t}-<id>_<rest*>", "b_{t-<id>}_<rest>"));
    }

    private Keyspace orders() {
        return keys.with(300, n -> "{t}:order:" + n + ":head").with(300, n -> "{t}:order:" + n + ":items");
    }

    private static void use(TagProfile profile, String... names) {
        use(profile, "MULTI", 1, names);
    }

    /** A name that ends in ! is one that the operation decides by. */
    private static void use(TagProfile profile, String command, long calls, String... names) {
        List<KeyUse> uses = Stream.of(names)
                .map(name ->
                        new KeyUse(Key.of(name.replace("!", "")), name.endsWith("!") ? Tie.REPLY_USED : Tie.NONE, true))
                .toList();
        profile.observe(KeyedOperation.of(command, uses), calls, Set.of("web"));
    }

    private TagProfile shop() {
        TagProfile profile = orders().with("{t}:ledger", "{t}:open")
                .with(200, n -> "{t}:page:" + n)
                .with(100, n -> "{t}:session:" + (n + 7000))
                .with(5, n -> "{t}:banner:" + n)
                .profile();
        use(profile, "EVALSHA 01", 50, "{t}:order:1:head!", "{t}:order:1:items", "{t}:ledger", "{t}:open");
        use(profile, "MSET", 40, "{t}:page:1", "{t}:page:2");
        use(profile, "MSETNX", 30, "{t}:session:7001!", "{t}:session:7002!");
        use(profile, "MSET", 1, "{t}:banner:1", "{t}:banner:2");
        return profile;
    }

    /** Reads the draft back from its file, and checks that it neither collides nor chains. */
    private void draft(TagProfile profile) {
        Draft draft = Draft.of("job", List.of(TagSplit.of(profile, new TagSplit.Options(100, relax))));
        try {
            plan = PlanFile.read(
                    Files.writeString(folder.resolve("draft.yaml"), draft.yaml(List.of("A draft."), List.of())));
            mapping = plan.mapping();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
        assertThat(mapping).isEqualTo(draft.plan().mapping());
        for (Key key : keys.keys) {
            Key renamed = mapping.forward(key);
            if (renamed != null) {
                assertThat(mapping.back(renamed)).as("%s", mapping).isEqualTo(key);
                assertThat(mapping.forward(renamed)).isNull();
            }
        }
    }

    private String tagOf(String oldName) {
        Key key = Key.parse(oldName);
        return Objects.requireNonNullElse(mapping.forward(key), key).tag().toString();
    }
}
