package dev.retag.engine.value.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FieldExpiryTest {
    private record Field(int value, long deadline) {
        boolean livesAt(long nowMs) {
            return deadline == Digest.NO_DEADLINE || deadline > nowMs;
        }
    }

    @Test
    void aHashCouldBecomeAnotherExactlyWhenTheirLivingFieldsAreEqual() {
        Random random = new Random(1);
        int equal = 0;
        for (int round = 0; round < 20_000; round++) {
            Map<Integer, Field> earlier = new HashMap<>();
            random.ints(1 + random.nextInt(4), 0, 4).boxed().toList().forEach(n -> earlier.put(n, field(random)));
            Map<Integer, Field> later = new HashMap<>(earlier);
            switch (random.nextInt(3)) {
                case 0 -> later.put(random.nextInt(4), field(random));
                case 1 -> later.remove(random.nextInt(4));
                default -> {}
            }
            long now = random.nextInt(7);
            Fingerprint receipt = stored(earlier, random.nextLong(now + 1));
            Fingerprint found = stored(later, random.nextLong(now + 1));
            boolean same = living(earlier, now).equals(living(later, now));
            assertThat(receipt.couldBecome(found, now))
                    .as("%s to %s at %d", earlier, later, now)
                    .isEqualTo(same);
            assertThat(receipt.emptyBy(now)).isEqualTo(living(earlier, now).isEmpty());
            equal += same ? 1 : 0;
        }
        assertThat(equal).isBetween(5_000, 15_000);
    }

    @Test
    void pastTheDeadlinesThatItFollowsAReceiptVouchesForNothingUntilTheLast() {
        int last = Expiries.MAX_STEPS + 100;
        Map<Integer, Field> hash = new HashMap<>(Map.of(0, new Field(0, Digest.NO_DEADLINE)));
        for (int n = 1; n <= last; n++) {
            hash.put(n, new Field(n, n));
        }
        Fingerprint receipt = stored(hash, 0);

        assertThat(receipt.encode().length).isEqualTo(17 + 16 * (Expiries.MAX_STEPS + 2));
        for (long now : new long[] {1, Expiries.MAX_STEPS, Expiries.MAX_STEPS + 1, last - 1, last}) {
            assertThat(receipt.couldBecome(stored(hash, now), now)).isEqualTo(now <= Expiries.MAX_STEPS || now == last);
            assertThat(receipt.emptyBy(now)).isFalse();
        }
    }

    private static Field field(Random random) {
        return new Field(random.nextInt(2), random.nextInt(4) == 0 ? Digest.NO_DEADLINE : 1 + random.nextInt(6));
    }

    private static Map<Integer, Field> living(Map<Integer, Field> hash, long nowMs) {
        Map<Integer, Field> living = new HashMap<>(hash);
        living.values().removeIf(field -> !field.livesAt(nowMs));
        return living;
    }

    private static Fingerprint stored(Map<Integer, Field> hash, long nowMs) {
        Digest digest = new Digest(nowMs, null);
        hash.forEach(
                (name, field) -> digest.field(Slice.decimal(name), Slice.decimal(field.value()), field.deadline()));
        return Fingerprint.decode(digest.finish(ValueType.HASH).encode());
    }
}
