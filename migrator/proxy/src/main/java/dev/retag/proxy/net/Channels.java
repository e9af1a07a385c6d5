package dev.retag.proxy.net;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;

/** Netty's transport: epoll where it loads. */
final class Channels {
    static final boolean EPOLL = Epoll.isAvailable();

    private Channels() {}

    static EventLoopGroup thread(String name) {
        return new MultiThreadIoEventLoopGroup(
                1,
                new DefaultThreadFactory(name, true),
                EPOLL ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    }

    static SocketChannel socket() {
        return EPOLL ? new EpollSocketChannel() : new NioSocketChannel();
    }

    static ServerChannel listener() {
        return EPOLL ? new EpollServerSocketChannel() : new NioServerSocketChannel();
    }
}
