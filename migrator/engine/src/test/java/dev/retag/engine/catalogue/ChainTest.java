package dev.retag.engine.catalogue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.Catalogue;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.client.protocol.CatalogueEntry.Status;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ChainTest {
    private static final Mapping HALVES = rules("{t}:<id>", "{t:<id%2>}:<id>");
    private static final Mapping FINER = rules("{t:<half>}:<id>", "{o:<id>}:<half>");
    private static final Mapping FINEST = rules("{o:<id>}:<half>", "{p:<id>:<half>}");
    private static final Mapping OTHER = rules("{u}:<id>", "{u:<id>}");

    private static Mapping rules(String from, String to) {
        return Mapping.of(List.of(), List.of(new Rule(from, to)));
    }

    private static CatalogueEntry forgotten(String job, long position, Mapping rules) {
        return new CatalogueEntry(
                job,
                1,
                Status.FORGOTTEN,
                position,
                SlotSet.ALL,
                Map.of("switched", SlotSet.ALL.toString(), "plan", rules.toJson()));
    }

    private final Chain chain = new Chain(Catalogue.EMPTY
            .with(forgotten("halves", 1, HALVES))
            .with(forgotten("other", 2, OTHER))
            .with(forgotten("finer", 3, FINER))
            .with(CatalogueEntry.following("finest", Map.of("plan", FINEST.toJson()))));

    @Test
    void aNameIsFoldedThroughTheJobsThatHaveSwitchedIt() {
        Key old = Key.of("{t}:7");

        assertThat(chain.locate(old))
                .isEqualTo(new Chain.Location(FINER.forward(HALVES.forward(old)), List.of("halves", "finer"), ""));
        assertThat(chain.locate(Key.of("plain")).jobs()).isEmpty();
    }

    @Test
    void aJobFollowsThoseWhoseNewNamesLeadToItsOldOnes() {
        assertThat(chain.before("finest", FINEST)).map(CatalogueEntry::job).containsExactly("halves", "finer");
        assertThat(chain.before("other", OTHER)).isEmpty();
    }

    @Test
    void aJobThatIsEnteredLateGoesBeforeThoseThatFollowIt() {
        Chain withoutTheFirst = new Chain(Catalogue.EMPTY.with(forgotten("finer", 3, FINER)));

        assertThat(withoutTheFirst.positionFor(HALVES)).isLessThan(3);
        assertThat(withoutTheFirst.positionFor(FINEST)).isGreaterThan(3);
    }
}
