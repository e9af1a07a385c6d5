package dev.retag.client.protocol;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one check-in read.
 *
 * @param gate the gate's fields; empty if there is no gate
 * @param hold the hold's value, if there is one
 */
public record Reading(Map<String, String> gate, @Nullable String hold) {}
