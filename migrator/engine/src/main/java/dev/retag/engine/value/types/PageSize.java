package dev.retag.engine.value.types;

/** How many elements to ask for next, so that a page stays near {@link #BYTES}. It starts at one and feels its way up. */
public final class PageSize {
    public static final int BYTES = 256 << 10;
    public static final int MAX_ELEMENTS = 500;

    /** How many elements of unknown size a page may take at once, and so by how many it can overshoot. */
    public static final int STEP = 16;

    /** What a word counts for beyond its bytes, where one element can have many. range.lua has the same figure. */
    static final int WORD_OVERHEAD = 16;

    private static final int GROWTH = 4;

    /** From this count on a page only doubles, because a sample that missed the large elements now costs megabytes. */
    private static final int DOUBLES_FROM = 64;

    private static final int FEW_ELEMENTS = 200;

    private int most = MAX_ELEMENTS;
    private int count = 1;
    private long allElements;
    private long allBytes;

    /** For elements that cost their server several times the usual: a stream's entries, or any that MONITOR prints. */
    public static PageSize small() {
        PageSize size = new PageSize();
        size.most = FEW_ELEMENTS;
        return size;
    }

    void startFull() {
        count = most;
    }

    public int count() {
        return count;
    }

    /** Notes a page. The overall mean allows for rare large elements, and the last page's mean for a run of them. */
    public void saw(int elements, long bytes) {
        if (elements == 0) {
            return;
        }
        allElements += elements;
        allBytes += bytes;
        long typical = Math.max(bytes / elements, allBytes / allElements) + 1;
        int grown = count * (count < DOUBLES_FROM ? GROWTH : 2);
        count = (int) Math.max(1, Math.min(BYTES / typical, Math.min(most, grown)));
    }
}
