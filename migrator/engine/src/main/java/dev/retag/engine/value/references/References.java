package dev.retag.engine.value.references;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.engine.value.format.Digest;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the old name of a key that moves inside a stored value: as it stands, behind JSON escapes, or compressed.
 * Immutable, and linear in the size of the value.
 */
public final class References {
    /** JSON in a JSON string in a JSON string. */
    static final int MAX_ESCAPE_LAYERS = 3;

    private static final int MAX_COMPRESSION_LAYERS = 2;

    private final Anchors anchors;
    private final NameSearch names;
    private final BiPredicate<Key, Key> harmless;

    References(Renaming renaming, Anchors anchors) {
        this(anchors, new NameSearch(renaming, anchors), Key::equals);
    }

    private References(Anchors anchors, NameSearch names, BiPredicate<Key, Key> harmless) {
        this.anchors = anchors;
        this.names = names;
        this.harmless = harmless;
    }

    public static References of(Mapping mapping) {
        return of(Renaming.toNew(mapping));
    }

    /** Finds the names that this renaming changes. */
    public static References of(Renaming renaming) {
        return new References(renaming, new Anchors(renaming.patterns()));
    }

    /** The same, passing over a name where {@code alsoHarmless} holds of its holder and itself. */
    public References except(BiPredicate<Key, Key> alsoHarmless) {
        return new References(anchors, names, harmless.or(alsoHarmless));
    }

    /** Remembers the first old name among the elements of one value. */
    public final class First implements Digest.LongElements, Predicate<Key> {
        private final Key holder;
        private @Nullable Key name;

        private First(Key holder) {
            this.holder = holder;
        }

        @Override
        public boolean test(Key found) {
            return !harmless.test(holder, found);
        }

        @Override
        public int shortest() {
            return anchors.shortest();
        }

        @Override
        public void accept(byte[] element) {
            if (name == null) {
                name = find(element, this);
            }
        }

        public @Nullable Key name() {
            return name;
        }
    }

    /** A key that holds its own name, as a time series does, refers to nothing else. */
    public First first(Key holder) {
        return new First(holder);
    }

    /** One old name in the element that the mapping changes, or null. */
    public @Nullable Key find(byte[] element) {
        return find(element, name -> true);
    }

    private @Nullable Key find(byte[] element, Predicate<Key> counts) {
        return element.length < anchors.shortest()
                ? null
                : find(element, MAX_COMPRESSION_LAYERS, new Decompressor(element.length), counts);
    }

    private @Nullable Key find(byte[] bytes, int layers, Decompressor decompressor, Predicate<Key> counts) {
        if (bytes.length < anchors.shortest()) {
            return null;
        }
        int at = layers == 0 ? -1 : Decompressor.nextFrame(bytes, 0);
        for (; at >= 0 && !decompressor.isSpent(); at = Decompressor.nextFrame(bytes, at + 1)) {
            byte[] plain = decompressor.open(bytes, at);
            Key found = find(plain, layers - 1, decompressor, counts);
            if (found != null || (at == 0 && plain.length > bytes.length)) {
                return found; // the scraps of names that compression leaves readable would only mislead
            }
        }
        return inText(new String(bytes, ISO_8859_1), MAX_ESCAPE_LAYERS, counts);
    }

    /** The text has one char for each byte, which lets the JVM's vectorised string search do the scanning. */
    private @Nullable Key inText(String text, int layers, Predicate<Key> counts) {
        boolean anchored = anchors.areIn(text);
        if (layers > 0 && anchors.mayBeEscapedIn(text, anchored)) {
            String plain = JsonEscapes.remove(text);
            if (plain.length() < text.length()) {
                Key found = inText(plain, layers - 1, counts);
                // An escape would cut a name short, so text is judged only without them. In binary they are chance.
                if (found != null || !NameSearch.isBinary(text, 0, text.length())) {
                    Key name = found != null ? found : names.whole(text);
                    return name != null && counts.test(name) ? name : null;
                }
            }
        }
        return anchored ? names.find(text, counts) : null;
    }
}
