package dev.retag.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A reply made of strings, numbers and lists. */
public record Tree(Object value) implements ReplyTree {
    public static final Tree NIL = new Tree(Optional.empty());

    public static Tree error(String text) {
        return new Tree(new IllegalStateException(text));
    }

    public static Tree of(Object... items) {
        return new Tree(Stream.of(items)
                .map(item -> item instanceof Tree tree ? tree : new Tree(item))
                .toList());
    }

    @Override
    public boolean isNil() {
        return value instanceof Optional;
    }

    @Override
    public boolean isError() {
        return value instanceof Exception;
    }

    @Override
    public String error() {
        return value instanceof Exception error ? error.getMessage() : "";
    }

    @Override
    public byte[] bytes() {
        return text().getBytes(ISO_8859_1);
    }

    @Override
    public String text() {
        return value.toString();
    }

    @Override
    public long number() {
        return Long.parseLong(text());
    }

    @Override
    public List<Tree> items() {
        return ((List<?>) value).stream().map(Tree.class::cast).toList();
    }
}
