package dev.retag.client.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.CatalogueEntry.Status;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CatalogueTest {
    private static CatalogueEntry entry(String job, long revision, Status status, long position) {
        return new CatalogueEntry(job, revision, status, position, SlotSet.NONE, Map.of("epoch", "1"));
    }

    private static Map<String, String> stored(Catalogue catalogue) {
        List<String> pairs = catalogue.arguments(Map.of());
        Map<String, String> copy = new HashMap<>();
        for (int i = 0; i < pairs.size(); i += 2) {
            copy.put(pairs.get(i), pairs.get(i + 1));
        }
        return copy;
    }

    @Test
    void versionOneReadsAsItWasReleased() {
        Catalogue read = Catalogue.EMPTY.merge(Map.of(
                "version", "1",
                "stamp", "12ab",
                "proxied", "1",
                "used:j", "1700000000000",
                "job:j", """
                        7 {"status":"forgotten","position":2,"next":"0-16383","gate":{"epoch":"2","switched":"0-16383"}}"""));

        assertThat(read.entry("j"))
                .isEqualTo(new CatalogueEntry(
                        "j", 7, Status.FORGOTTEN, 2, SlotSet.ALL, Map.of("epoch", "2", "switched", "0-16383")));
        assertThat(read.isProxied()).isTrue();
        assertThat(read.lastUsed("j")).isEqualTo(1_700_000_000_000L);
        assertThatThrownBy(() -> read.merge(Map.of("version", "2"))).hasMessageContaining("Upgrade retag");
    }

    @Test
    void eachJobsHighestRevisionWinsInAnyOrder() {
        Catalogue one = Catalogue.EMPTY.with(entry("a", 10, Status.REMOVED, 0)).with(entry("b", 1, Status.RESTING, 0));
        Catalogue other =
                Catalogue.EMPTY.with(entry("a", 9, Status.FORGOTTEN, 1)).with(entry("b", 2, Status.SWITCHING, 0));

        for (Catalogue merged : List.of(one.merge(stored(other)), other.merge(stored(one)))) {
            assertThat(merged.chain()).containsExactly(entry("b", 2, Status.SWITCHING, 0));
            assertThat(merged.arguments(stored(one))).hasSize(2).startsWith("job:b");
            assertThat(merged.merge(stored(one))).isSameAs(merged);
        }
    }

    @Test
    void forgottenJobsComeFirstInTheOrderInWhichTheyEnded() {
        Catalogue catalogue = Catalogue.EMPTY
                .with(entry("a", 1, Status.RESTING, 0))
                .with(entry("b", 1, Status.FORGOTTEN, 2))
                .with(entry("c", 9, Status.FORGOTTEN, 1));

        assertThat(catalogue.chain()).map(CatalogueEntry::job).containsExactly("c", "b", "a");
    }

    @Test
    void aReadingCountsOnceMostPrimariesHaveAnsweredIt() {
        CatalogueView view = new CatalogueView(100, 0);
        CatalogueView.Round round = view.begin(3, 10);

        round.answered(Map.of());
        assertThat(view.isFresh(11)).isFalse();
        round.answered(stored(Catalogue.EMPTY.proxied()));

        assertThat(view.known().catalogue().isProxied()).isTrue();
        assertThat(List.of(view.readSince(9), view.readSince(10), view.isFresh(59), view.isFresh(60)))
                .containsExactly(true, false, true, false);
    }
}
