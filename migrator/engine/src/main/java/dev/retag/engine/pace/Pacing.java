package dev.retag.engine.pace;

import dev.retag.engine.Clock;
import dev.retag.engine.Progress;

/**
 * The speeds of work on keys, the clock that times it, and where it shows its progress.
 *
 * @param paced for scans and big keys, under the operator's limits
 * @param urgent for keys that the change feed reports, which must keep up with the application
 */
public record Pacing(Pacer paced, Pacer urgent, Progress progress, Clock clock) {}
