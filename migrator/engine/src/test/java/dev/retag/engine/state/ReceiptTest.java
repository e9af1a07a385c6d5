package dev.retag.engine.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.client.names.Key;
import dev.retag.client.names.Slots;
import dev.retag.engine.RetagException;
import dev.retag.engine.value.format.Fingerprint;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.InflaterInputStream;
import org.junit.jupiter.api.Test;

/** A job outlives the version that started it, so the stored forms here must never change. */
class ReceiptTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final String A = "11" + "0123456789abcdef".repeat(2);
    private static final String B = "15" + "fedcba9876543210".repeat(2);
    private static final Contents LASTING = new Contents(Fingerprint.decode(HEX.parseHex(A)), 0);
    private static final Contents EXPIRING = new Contents(Fingerprint.decode(HEX.parseHex(B)), 4_000_000_000_000L);

    @Test
    void eachKindHasItsStoredBytes() {
        String lasting = "01" + A;
        String expiring = "03" + "000003a352944000" + B;

        expectStored(Receipt.NONE.recording(LASTING), "10" + lasting);
        expectStored(Receipt.NONE.recording(EXPIRING), "10" + expiring);
        expectStored(Receipt.NONE.asAdopted().recording(LASTING), "18" + lasting);
        expectStored(Receipt.NONE.writing(LASTING, EXPIRING), "11" + "00000012" + lasting + expiring);
        expectStored(Receipt.NONE.writing(Contents.ABSENT, LASTING), "11" + "00000001" + "00" + lasting);
        expectStored(Receipt.NONE.writing(EXPIRING, Contents.ABSENT), "11" + "0000001a" + expiring + "00");
        expectStored(Receipt.NONE.asAdopted().withTwoForms(EXPIRING, LASTING), "1a" + "0000001a" + expiring + lasting);
    }

    @Test
    void fingerprintsOfAnyLengthSurviveInEitherPlace() {
        byte[] hash = HEX.parseHex("1800409452a303000003010161c00100c0030043e901620374776f0e00066959aa38dde6d1");
        Contents longer = new Contents(Fingerprint.of(hash, 0), 77);
        assertThat(longer.value().encode().length).isGreaterThan(17);

        for (Receipt receipt : List.of(
                Receipt.NONE.recording(longer),
                Receipt.NONE.writing(longer, LASTING),
                Receipt.NONE.writing(LASTING, longer))) {
            Receipt read = Receipt.decode(receipt.encode());
            assertThat(read).isEqualTo(receipt);
            assertThat(read.encode()).isEqualTo(receipt.encode());
        }
    }

    @Test
    void recordingThatBothNamesAreGoneRemovesTheReceipt() {
        assertThat(Receipt.NONE
                        .asAdopted()
                        .recording(LASTING)
                        .recording(Contents.ABSENT)
                        .encode())
                .isEmpty();
    }

    @Test
    void aLaterFormatIsRefusedRatherThanMisread() {
        assertThatThrownBy(() -> Receipt.decode(HEX.parseHex("2001" + A)))
                .isInstanceOf(RetagException.class)
                .hasMessageContaining("Upgrade retag");
    }

    @Test
    void theLayoutIsStoredAsADeflatedCountOfHashesForEachSlot() throws IOException {
        long[] keys = new long[Slots.COUNT];
        keys[1] = 79;
        keys[2] = 80;
        keys[16383] = 1_000_000_000;

        byte[] stored = new InflaterInputStream(
                        new ByteArrayInputStream(ReceiptLayout.forKeys(keys).encode()))
                .readAllBytes();

        assertThat(HEX.formatHex(stored)).isEqualTo("000100010002" + "0001".repeat(Slots.COUNT - 4) + "ffff");
    }

    @Test
    void aReceiptHasAFixedPlaceInItsNewNamesSlot() {
        long[] keys = new long[Slots.COUNT];
        Arrays.fill(keys, 1000);
        List<Key> names = Stream.of("{tenant:42:order:77}:head", "{tenant:42:order:77}:\\xff")
                .map(Key::parse)
                .toList();

        List<Receipts.Place> places = new Receipts(null, "tenant-42", ReceiptLayout.forKeys(keys)).places(names);

        assertThat(places).allMatch(place -> place.hash().slot() == 3446);
        assertThat(places.stream().map(place -> place.hash() + " " + HEX.formatHex(place.field())))
                .containsExactly(
                        "retag:{4195}:tenant-42:7 4134d775b7b7ff6223cd",
                        "retag:{4195}:tenant-42:7 2775ccc80c3b8184ec95");
    }

    private static void expectStored(Receipt receipt, String hex) {
        assertThat(HEX.formatHex(receipt.encode())).isEqualTo(hex);
        assertThat(Receipt.decode(HEX.parseHex(hex))).isEqualTo(receipt);
    }
}
