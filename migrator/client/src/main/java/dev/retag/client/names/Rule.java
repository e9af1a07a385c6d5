package dev.retag.client.names;

/**
 * One renaming, as written in a plan.
 *
 * @param from the pattern that old names match
 * @param to the new name, made of the parts that {@code from} captured
 */
public record Rule(String from, String to) {}
