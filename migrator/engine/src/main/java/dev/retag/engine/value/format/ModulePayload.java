package dev.retag.engine.value.format;

/**
 * Reads a module's value, which is a run of numbers and strings that only the module can interpret. They are compared
 * in order. The exception is the vector set, which every RESTORE reorders, so that no copy would ever look equal.
 */
final class ModulePayload {
    /** The module type "vectorset", encoding version 0. */
    private static final long VECTOR_SET = 0xbde72da2bb1eb400L;

    private static final int HAS_PROJECTION = 1;
    private static final int HAS_ATTRIBUTES = 2;

    private static final int END = 0;
    private static final int SIGNED = 1;
    private static final int UNSIGNED = 2;
    private static final int FLOAT = 3;
    private static final int DOUBLE = 4;
    private static final int STRING = 5;

    private final Input in;
    private final Digest digest;

    private ModulePayload(Input in, Digest digest) {
        this.in = in;
        this.digest = digest;
    }

    static ValueType read(Input in, Digest digest) {
        long type = in.number();
        digest.number(type);
        ModulePayload payload = new ModulePayload(in, digest);
        if (type == VECTOR_SET) {
            payload.vectorSet();
        } else {
            payload.inOrder();
        }
        return ValueType.OPAQUE;
    }

    private void inOrder() {
        for (int code = in.unsignedByte(); code != END; code = in.unsignedByte()) {
            digest.number(code);
            switch (code) {
                case SIGNED, UNSIGNED -> digest.number(in.number());
                case FLOAT -> digest.bytes(in.take(Float.BYTES));
                case DOUBLE -> digest.bytes(in.take(Double.BYTES));
                case STRING -> digest.element(in.string());
                default -> throw new Malformed();
            }
        }
        digest.endItem();
    }

    /** Settings, then each member's name, attributes and vector. The search graph is an index and stays out. */
    private void vectorSet() {
        long dimensions = unsigned();
        long members = unsigned();
        long settings = unsigned();
        long flags = unsigned();
        Malformed.unless((flags & ~(HAS_PROJECTION | HAS_ATTRIBUTES)) == 0);
        digest.number(dimensions).number(members).number(settings);
        if ((flags & HAS_PROJECTION) != 0) {
            digest.number(unsigned()).name(string());
        }
        digest.endItem();
        for (long member = 0; member < members; member++) {
            digest.element(string());
            digest.element((flags & HAS_ATTRIBUTES) != 0 ? string() : Slice.of(new byte[0]));
            digest.name(string());
            long lengthAndRange = 0; // the last of the member's numbers; the others place it in the graph
            for (long numbers = unsigned(); numbers > 0; numbers--) {
                lengthAndRange = unsigned();
            }
            digest.number(lengthAndRange).endItem();
        }
        Malformed.unless(in.unsignedByte() == END);
    }

    private long unsigned() {
        Malformed.unless(in.unsignedByte() == UNSIGNED);
        return in.number();
    }

    private Slice string() {
        Malformed.unless(in.unsignedByte() == STRING);
        return in.string();
    }
}
