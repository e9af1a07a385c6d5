package dev.retag.proxy.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.retag.client.names.Key;
import dev.retag.redis.CommandWords;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A command as its frame, with the place of each argument. As text, an argument has one character for each byte. */
public final class Request implements CommandWords, Frames {
    private static final int OVERHEAD = 96;

    private final byte[] frame;
    private final int[] spans;
    private final int size;

    Request(byte[] frame, int[] spans, int size) {
        this.frame = frame;
        this.spans = spans;
        this.size = size;
    }

    public static Request of(String... words) {
        return of(List.of(words));
    }

    public static Request of(List<String> words) {
        StringBuilder text = new StringBuilder("*").append(words.size()).append("\r\n");
        int[] spans = new int[2 * words.size()];
        for (int i = 0; i < words.size(); i++) {
            spans[2 * i] = text.append('$')
                    .append(words.get(i).length())
                    .append("\r\n")
                    .length();
            spans[2 * i + 1] = text.append(words.get(i)).length();
            text.append("\r\n");
        }
        return new Request(text.toString().getBytes(ISO_8859_1), spans, words.size());
    }

    /** The command that these frames write. */
    public static Request of(Frames frames) {
        if (frames instanceof Request request) {
            return request;
        }
        Output out = new Output();
        frames.writeTo(out);
        List<Request> read = new ArrayList<>(1);
        RequestReader reader = new RequestReader(Integer.MAX_VALUE, read::add);
        out.take(Long.MAX_VALUE, (bytes, from, to) -> reader.feed(Arrays.copyOfRange(bytes, from, to), to - from));
        return read.get(0);
    }

    /** The UTF-8 bytes of real text, as an argument. */
    public static String utf8(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    /** The number of arguments, the command's name among them. */
    @Override
    public int size() {
        return size;
    }

    /** About how much memory it takes. */
    public int weight() {
        return frame.length + 4 * spans.length + OVERHEAD;
    }

    public byte[] bytes(int index) {
        return Arrays.copyOfRange(frame, spans[2 * index], spans[2 * index + 1]);
    }

    @Override
    public Key argument(int index) {
        return Key.of(bytes(index));
    }

    /** A command's or subcommand's name, fit for an error or a finding. */
    public String shown(int index) {
        String name = Key.of(Arrays.copyOfRange(
                        frame, spans[2 * index], Math.min(spans[2 * index + 1], spans[2 * index] + 64)))
                .toString();
        return name.substring(0, Math.min(name.length(), 64));
    }

    public int length(int index) {
        return spans[2 * index + 1] - spans[2 * index];
    }

    public String text(int index) {
        return new String(frame, spans[2 * index], length(index), ISO_8859_1);
    }

    /** The argument in lower case; empty if there is none. */
    public String word(int index) {
        return index < size ? text(index).toLowerCase(Locale.ROOT) : "";
    }

    public List<String> words() {
        return IntStream.range(0, size).mapToObj(this::text).collect(Collectors.toCollection(ArrayList::new));
    }

    /** Whether there is such an argument, and it is this lower-case word in any case. */
    @Override
    public boolean is(int index, String word) {
        if (index >= size || length(index) != word.length()) {
            return false;
        }
        for (int i = 0; i < word.length(); i++) {
            if (lower(frame[spans[2 * index] + i]) != word.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    /** The {@link String#hashCode} of the command's name in lower case, with no allocation. */
    @Override
    public int nameHash() {
        int hash = 0;
        for (int at = spans[0]; at < spans[1]; at++) {
            hash = 31 * hash + lower(frame[at]);
        }
        return hash;
    }

    private static int lower(byte b) {
        return b >= 'A' && b <= 'Z' ? b + ('a' - 'A') : b;
    }

    public Request with(int index, String word) {
        List<String> words = words();
        words.set(index, word);
        return of(words);
    }

    @Override
    public void writeTo(Output out) {
        out.write(frame, 0, frame.length);
    }

    /** Writes the arguments from {@code first} on, with other names at these ascending positions. */
    public void writeTo(Output out, int first, int[] positions, Key[] names) {
        int from = first == 0 ? 0 : endOf(first - 1);
        for (int i = 0; i < positions.length; i++) {
            out.write(frame, from, endOf(positions[i] - 1));
            out.bulk(names[i].bytes());
            from = endOf(positions[i]);
        }
        out.write(frame, from, frame.length);
    }

    private int endOf(int index) {
        return spans[2 * index + 1] + 2;
    }
}
