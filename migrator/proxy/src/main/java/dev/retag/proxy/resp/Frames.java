package dev.retag.proxy.resp;

/** One command, ready to be written. */
public interface Frames {
    void writeTo(Output out);
}
