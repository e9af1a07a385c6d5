package dev.retag.engine.value.references;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.snappy.SnappyFramedOutputStream;
import io.airlift.compress.zstd.ZstdOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ReferencesTest {
    private static final String NAME = "{tenant:42}:order:77:items";
    private static final References REFERENCES = References.of(Mapping.of(
            List.of("{tenant:42}:event:sequence", "{tenant:42}:event:zähler"),
            List.of(
                    new Rule("{tenant:42}:order:<id>:<rest*>", "{tenant:42:order:<id>}:<rest>"),
                    new Rule("{tenant:42}:event:<id>", "{tenant:42:event:<id>}"),
                    new Rule("{tenant:42}:cart:<id>:lines", "{tenant:42:cart:<id>}:lines"),
                    new Rule("{tenant:42}:tmp:<rest*>", "tenant:42:tmp:<rest>"),
                    new Rule("files/{all}/<id>", "files/{<id>}"),
                    new Rule("{tenant:7}:<rest*>", "{tenant:7}:<rest>"))));
    private static final ObjectWriter JSON = JsonMapper.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII, JsonWriteFeature.ESCAPE_FORWARD_SLASHES)
            .build()
            .writer();

    private interface Form {
        byte[] of(String name) throws IOException;
    }

    private interface Compressor {
        OutputStream onto(OutputStream out) throws IOException;
    }

    static Stream<Named<Form>> forms() {
        return Stream.of(
                Named.of("alone", name -> utf8(name)),
                Named.of("in a sentence", name -> utf8("could not lock " + name + " in time")),
                Named.of("in a list", name -> utf8("{tenant:42}:config," + name + ",{tenant:42}:event:sequence")),
                Named.of("on a line", name -> utf8("first\n" + name + "\r\nlast")),
                Named.of("JSON", name -> utf8("{\"key\":\"" + name + "\",\"at\":\"12:00\",\"more\":\"and more\"}")),
                Named.of("escaped JSON", ReferencesTest::json),
                Named.of("JSON in JSON", name -> json(JSON.writeValueAsString(List.of("a\n" + name)))),
                Named.of("PHP", name -> utf8("a:1:{i:0;s:" + utf8(name).length + ":\"" + name + "\";}")),
                Named.of("Java serialization", ReferencesTest::serialized),
                Named.of("protobuf", name -> framed("\n%c", name, "2\3abc")),
                Named.of("protobuf, later field", name -> framed("\b\1*%c", name, "8\1")),
                Named.of("pickle", name -> framed("\u0080\4\u008c%c", name, "\u0094.")),
                Named.of("old pickle", name -> framed("\u0080\2X%c\0\0\0", name, "q\0.")),
                Named.of("MessagePack", name -> framed("\u0092\u00d9%c", name, "7")),
                Named.of("gzip", name -> compress(GZIPOutputStream::new, json(name))),
                Named.of("zlib", name -> compress(DeflaterOutputStream::new, serialized(name))),
                Named.of("zstd", name -> compress(ZstdOutputStream::new, json(name))),
                Named.of("snappy", name -> compress(SnappyFramedOutputStream::new, json(name))),
                Named.of("lz4", name -> lz4(json(name))),
                Named.of("gzip in an envelope", name -> serialized(compress(GZIPOutputStream::new, json(name)))),
                Named.of("gzip in zlib", name -> compress(DeflaterOutputStream::new, gzip(json(name)))));
    }

    @ParameterizedTest
    @MethodSource("forms")
    void aNameThatMovesIsFoundExactly(Form form) throws IOException {
        for (String name : List.of(
                NAME,
                "{tenant:42}:event:sequence2",
                "{tenant:42}:event:seq",
                "{tenant:42}:cart:größe😀:lines",
                "{tenant:42}:cart:0f8fad5b-d9cb-469f-a165-70867728950e:lines",
                "files/{all}/9")) {
            assertThat(REFERENCES.find(form.of(name))).isEqualTo(Key.of(name));
        }
    }

    @ParameterizedTest
    @MethodSource("forms")
    void namesThatStayAndBarePrefixesAreNot(Form form) throws IOException {
        for (String name : List.of(
                "{tenant:42}:event:sequence",
                "{tenant:42}:event:zähler",
                "{tenant:42}:config",
                "{tenant:421}:order:77:items",
                "{tenant:42:order:77}:items",
                "{tenant:42}:order:",
                "{tenant:42}:order:77",
                "{tenant:42}:event:",
                "{tenant:42}:tmp:",
                "{tenant:42}:cart:1:lines2",
                "{tenant:42}:cart:1:lines:lock",
                "myfiles/{all}/9",
                "{tenant:7}:goes-to-another-cluster-unchanged")) {
            assertThat(REFERENCES.find(form.of(name))).as(name).isNull();
        }
    }

    @Test
    void aNameWithSeparatorsInItIsFoundWhereSomethingEnclosesIt() throws IOException {
        String name = "{tenant:42}:cart:Jo Smith, Jr.:lines";
        assertThat(List.of(utf8(name), json(name), serialized(name)))
                .allSatisfy(element -> assertThat(REFERENCES.find(element)).isEqualTo(Key.of(name)));
    }

    @Test
    void rulesThatOpenWithAPlaceholderOrHoldControlBytesAreFoundToo() throws IOException {
        References references = References.of(Mapping.of(
                List.of(),
                List.of(
                        new Rule("<app>:{jobs}:<id>", "<app>:{jobs:<id>}"),
                        new Rule("{q}<name>\\x06\\x16<n>", "{<name>}\\x06\\x16<n>"))));
        for (String name : List.of("shop:{jobs}:5", "{q}mail\6\u00163")) {
            for (byte[] element : List.of(utf8(name), json(name), serialized(name), framed("\n%c", name, "2\1a"))) {
                assertThat(references.find(element)).isEqualTo(Key.of(name));
            }
        }
    }

    @Test
    void aNameAmongRandomBytesIsFoundAndRandomBytesHoldNone() {
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            byte[] noise = new byte[100 + random.nextInt(2000)];
            random.nextBytes(noise);
            assertThat(REFERENCES.find(noise)).isNull();
            byte[] name = framed("\0%c", NAME, "");
            System.arraycopy(name, 0, noise, random.nextInt(noise.length - name.length), name.length);
            assertThat(REFERENCES.find(noise)).isEqualTo(Key.of(NAME));
        }
    }

    @ParameterizedTest
    @MethodSource("forms")
    void damagedValuesNeverThrow(Form form) throws IOException {
        Random random = new Random(2);
        byte[] whole = form.of("{tenant:421}:order:77:items");
        for (int round = 0; round < 200; round++) {
            byte[] damaged =
                    Arrays.copyOf(whole, random.nextBoolean() ? whole.length : 1 + random.nextInt(whole.length));
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
            assertThatNoException().isThrownBy(() -> REFERENCES.find(damaged));
        }
    }

    @Test
    void aBombIsOpenedOnlyAsFarAsTheAllowance() throws IOException {
        byte[] bomb = new byte[Decompressor.MAX_OUTPUT + 1000];
        byte[] name = utf8(NAME);
        System.arraycopy(name, 0, bomb, bomb.length - name.length, name.length);
        assertThat(REFERENCES.find(gzip(bomb))).isNull();
        System.arraycopy(name, 0, bomb, Decompressor.MAX_OUTPUT - 100, name.length);
        assertThat(REFERENCES.find(gzip(bomb))).isEqualTo(Key.of(NAME));
    }

    @Test
    @Timeout(120)
    void aValueFullOfNearMissesIsSearchedToItsEnd() {
        assertThat(REFERENCES.find(utf8("{tenant:42}:cart:".repeat(60_000) + " " + NAME)))
                .isEqualTo(Key.of(NAME));
    }

    private static byte[] utf8(String text) {
        return text.getBytes(UTF_8);
    }

    /** Padded so that compression takes the name apart. */
    private static byte[] json(String name) throws IOException {
        return JSON.writeValueAsBytes(List.of("tenant:42 order:77 ".repeat(9), name, "a:b"));
    }

    private static byte[] framed(String before, String name, String after) {
        return (before.formatted(utf8(name).length) + new String(utf8(name), ISO_8859_1) + after).getBytes(ISO_8859_1);
    }

    /** Text goes as UTF-8 bytes where Java's own form of it would differ. */
    private static byte[] serialized(Object value) throws IOException {
        Object stored = value instanceof String text && text.contains("😀") ? utf8(text) : value;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(new ArrayList<>(List.of(stored, "next")));
        }
        return bytes.toByteArray();
    }

    private static byte[] gzip(byte[] plain) throws IOException {
        return compress(GZIPOutputStream::new, plain);
    }

    private static byte[] compress(Compressor compressor, byte[] plain) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = compressor.onto(bytes)) {
            out.write(plain);
        }
        return bytes.toByteArray();
    }

    private static byte[] lz4(byte[] plain) {
        byte[] block = new byte[2 * plain.length];
        int length = new Lz4Compressor().compress(plain, 0, plain.length, block, 0, block.length);
        return ByteBuffer.allocate(15 + length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(0x184d2204)
                .put(new byte[] {0x60, 0x40, (byte) 0x82})
                .putInt(length)
                .put(block, 0, length)
                .array();
    }
}
