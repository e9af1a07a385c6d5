package dev.retag.engine.analyze.draft;

import dev.retag.engine.Words;
import dev.retag.engine.analyze.draft.family.Family;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What a draft tells its reader of one tag's split. */
record SplitAdvice(TagSplit split) {
    /** Which libraries were seen and what the application needs, as sentences. */
    List<String> advice() {
        List<String> advice = new ArrayList<>(ofLibraries().advice());
        if (!split.independent().isEmpty()) {
            advice.add(
                    "Operations on {" + split.profile.tag()
                            + "} will span new tags, which only retag proxy can run. The application needs it until its code uses the independent keys apart.");
        } else if (split.movesOwnKeys()) {
            advice.add(
                    split.companions.arePresent()
                            ? "Redisson keeps companion keys in {" + split.profile.tag()
                                    + "}. No prefix gives the new names, so the"
                                    + " application needs retag proxy, or the new object names in its code."
                            : "The application names " + (advice.isEmpty() ? "the" : "the other") + " keys of {"
                                    + split.profile.tag()
                                    + "} itself, so it needs retag proxy, or the new names in its code.");
        }
        return advice;
    }

    /** Why nothing moves, as a sentence. */
    String obstacle() {
        String tag = "{" + split.profile.tag() + "}";
        if (!split.pinned.isEmpty()) {
            Map.Entry<Family, String> first = split.pinned.entrySet().iterator().next();
            return "Nothing in " + tag + " can move as the keys are used now. For one, "
                    + first.getKey().display(split.profile.tag()) + " is " + first.getValue() + ".";
        }
        if (!split.libraries.isEmpty()) {
            return ofLibraries().obstacle();
        }
        return split.profile.tally().keys() == 0
                ? "No key has the tag " + tag + "."
                : "The names in " + tag + " hold no id to split by.";
    }

    /** What a reviewer must know about this split, as sentences. */
    List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        String tag = "{" + split.profile.tag() + "}";
        long staying = split.profile.tally().bytes() - split.moving().bytes();
        if (split.ties == TagSplit.Ties.HOLD_FAMILIES) {
            warnings.add("Operations tie some families of " + tag + " together. Those"
                    + " will no longer share a slot with the other keys of their entity.");
        }
        if (staying * 2 > split.profile.tally().bytes()) {
            warnings.add("Most of " + tag + " stays where it is: " + Words.bytes(staying) + ".");
        }
        return warnings;
    }

    private LibraryAdvice ofLibraries() {
        return new LibraryAdvice(split.profile.tag(), split.libraries, split.libraryRules);
    }
}
