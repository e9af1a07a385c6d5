package dev.retag.cli.demo;

import dev.retag.client.names.Rule;
import dev.retag.engine.Exit;
import dev.retag.engine.Report;
import java.util.List;

/**
 * What the demo measured.
 *
 * @param independent the keys that the draft lets follow an operation by a moment
 * @param keys the keys that the dry run found to move
 * @param keysMissing keys of the sample data that are not under their live name afterwards
 * @param oldKeysLeft keys still under an old name afterwards
 * @param longestWaitMs how long the application's slowest write took
 * @param html the file of the HTML report
 */
public record DemoReport(
        List<Rule> rules,
        List<String> independent,
        long keys,
        List<NodeChange> nodes,
        double skewBefore,
        double skewAfter,
        long writesAcknowledged,
        long writesLost,
        long errors,
        long keysMissing,
        long oldKeysLeft,
        long longestWaitMs,
        long splitMs,
        String html)
        implements Report {

    /** One primary. Data is the sum of its keys' sizes; memory is {@code used_memory}. */
    public record NodeChange(
            String address,
            long keysBefore,
            long keysAfter,
            long dataBefore,
            long dataAfter,
            long beforeBytes,
            long afterBytes) {}

    @Override
    public Exit exit() {
        return writesLost + errors + keysMissing + oldKeysLeft == 0 ? Exit.DONE : Exit.FAILED;
    }
}
