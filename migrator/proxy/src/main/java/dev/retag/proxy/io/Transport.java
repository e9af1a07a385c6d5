package dev.retag.proxy.io;

import dev.retag.proxy.resp.Output;

/** One socket. All calls and events are on its loop's thread. */
public interface Transport {
    interface Listener {
        default void onConnected() {}

        /** The array is valid only during the call. Whatever this throws closes the socket. */
        void onBytes(byte[] bytes, int length);

        /** The peer will send no more. It may still be reading. */
        void onEndOfInput();

        /** The socket had been full, and has now taken more. */
        default void onDrained() {}

        void onClosed(String why);
    }

    /** What is written here waits for {@link #flush}. */
    Output output();

    /** Sends what the socket takes now, and the rest as it makes room. */
    void flush();

    /** The memory that unsent bytes take, here and in the socket's library. */
    long unsentMemory();

    void setReading(boolean reading);

    /** Sends everything, and then the end of the stream. */
    void endOutput();

    void closeAfterWrites();

    void close();
}
