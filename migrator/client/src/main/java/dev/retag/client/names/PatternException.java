package dev.retag.client.names;

/** A pattern that cannot be used. It says which one, so that a plan reader can point at the line. */
public final class PatternException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    /** The places where a plan holds a pattern. */
    public enum Field {
        /** An entry of {@code keep}. */
        KEEP,
        /** A rule's {@code from}. */
        FROM,
        /** A rule's {@code to}. */
        TO
    }

    private final Field field;
    private final int index;
    private final String problem;
    private final String fix;

    PatternException(Field field, int index, String problem, String fix) {
        super(place(field, index) + " " + problem + " " + fix);
        this.field = field;
        this.index = index;
        this.problem = problem;
        this.fix = fix;
    }

    private static String place(Field field, int index) {
        return switch (field) {
            case KEEP -> "\"keep\" entry " + (index + 1);
            case FROM -> "\"from\" of rule " + (index + 1);
            case TO -> "\"to\" of rule " + (index + 1);
        };
    }

    /** Where the pattern stands. */
    public Field field() {
        return field;
    }

    /** The position in {@code keep} or in {@code rules}, from 0. */
    public int index() {
        return index;
    }

    /** The cause, as a sentence that lacks only its subject: {@code is empty.} */
    public String problem() {
        return problem;
    }

    /** What to change, as a sentence. */
    public String fix() {
        return fix;
    }
}
