package dev.retag.proxy.push;

import dev.retag.proxy.io.Loop;
import dev.retag.proxy.resp.Reply;

/** A client, as the receiver of pushes. Only {@link #loop} is for other threads. */
public interface Inbox {
    Loop loop();

    int protocol();

    boolean isSubscribedTo(String channel);

    void push(Reply message);

    /** Closes the connection after what it is owed. That tells a subscriber of a gap. */
    void close();
}
