package dev.retag.it.lab;

import dev.retag.cli.local.Server;

/** Remembers that a test has killed or frozen a server, so that the test's own client does not wait for it. */
final class WatchedServer implements Server {
    private final Server server;
    private volatile boolean answers = true;

    WatchedServer(Server server) {
        this.server = server;
    }

    boolean answers() {
        return answers;
    }

    @Override
    public boolean isAlive() {
        return server.isAlive();
    }

    @Override
    public void kill() {
        answers = false;
        server.kill();
    }

    @Override
    public void restart() {
        server.restart();
        answers = true;
    }

    @Override
    public void freeze() {
        answers = false;
        server.freeze();
    }

    @Override
    public void thaw() {
        server.thaw();
        answers = true;
    }

    @Override
    public String log() {
        return server.log();
    }

    @Override
    public void close() {
        server.close();
    }
}
