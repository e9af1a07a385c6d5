package dev.retag.engine;

/** A command's result: a record of plain data, which text, JSON and HTML all render. */
public interface Report {
    default Exit exit() {
        return Exit.DONE;
    }
}
