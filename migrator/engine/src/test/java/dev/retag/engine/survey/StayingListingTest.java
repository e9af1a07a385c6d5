package dev.retag.engine.survey;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import java.util.List;
import org.junit.jupiter.api.Test;

class StayingListingTest {
    private static final long HOUR_MS = 3_600_000;
    private final List<Key> keys = List.of(Key.of("{tenant:42}:settings"));
    private final StayingListing listing = new StayingListing(keys, 5_000);

    @Test
    void aRunningApplicationMakesItStaleAfterALongPass() {
        assertThat(listing.unlessStale(15_000, false)).isEqualTo(keys);
        assertThat(listing.unlessStale(HOUR_MS, false)).isNull();
    }

    @Test
    void withTheWritersStoppedItStaysGood() {
        assertThat(listing.unlessStale(HOUR_MS, true)).isEqualTo(keys);
    }
}
