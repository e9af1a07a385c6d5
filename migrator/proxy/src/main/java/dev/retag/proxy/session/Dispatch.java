package dev.retag.proxy.session;

import dev.retag.proxy.exec.Call;
import dev.retag.proxy.resp.Request;

/** Turns a client's command into a call. */
public interface Dispatch {
    Call dispatch(Session session, Request request);
}
