package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Rule;
import java.util.List;

/**
 * The drafted plan.
 *
 * @param written false when there is no plan worth drafting; the file is then left alone
 * @param summary what the plan does, or why there is none
 * @param advice the libraries that were recognised, and whether the application needs the proxy or a new prefix
 * @param warnings what to settle before running it
 */
public record Suggestion(
        String file,
        boolean written,
        String summary,
        List<String> keep,
        List<Rule> rules,
        List<String> independent,
        List<String> advice,
        List<String> warnings) {}
