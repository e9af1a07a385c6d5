package dev.retag.proxy.push;

import static dev.retag.proxy.fake.Orders.A;
import static dev.retag.proxy.fake.Orders.NEW_A;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.proxy.fake.FakeClient;
import dev.retag.proxy.fake.ProxyRig;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyEventsTest {
    private final ProxyRig rig = new ProxyRig();
    private final FakeClient client = rig.connect();

    @ParameterizedTest
    @CsvSource(textBlock = """
        __keyspace@0__:{b}:t:x,              set,                  __keyspace@0__:{t}:b:x,              set
        __keyevent@0__:set,                  {b}:t:x,              __keyevent@0__:set,                  {t}:b:x
        __subkeyspace@0__:{b}:t:x,           hset|1:f,             __subkeyspace@0__:{t}:b:x,           hset|1:f
        __subkeyevent@0__:hset,              7:{b}:t:x|1:f,        __subkeyevent@0__:hset,              7:{t}:b:x|1:f
        __subkeyspaceevent@0__:hset|{b}:t:x, 1:f,                  __subkeyspaceevent@0__:hset|{t}:b:x, 1:f
        __keyspace@1__:{b}:t:x,              set,                  __keyspace@1__:{b}:t:x,              set
        """)
    void eachFormOfEventGetsTheOldName(String channel, String payload, String oldChannel, String oldPayload) {
        client.call("PSUBSCRIBE __*");
        rig.gate.cutOver();
        rig.cluster.owner(NEW_A).notify(channel, payload);
        assertThat(client.replies()).containsExactly("[pmessage, __*, " + oldChannel + ", " + oldPayload + "]");
    }

    @Test
    void eventsOfCopiesAndOfOwnKeysAreDropped() {
        client.call("SUBSCRIBE __keyevent@0__:del");
        Stream.of(NEW_A, "retag:own", A).forEach(key -> rig.cluster.owner(key).notify("__keyevent@0__:del", key));
        assertThat(client.replies()).containsExactly("[message, __keyevent@0__:del, " + A + "]");
    }

    @Test
    void anEventThatOutrunsTheNewsOfTheSwitchIsKept() {
        client.call("SUBSCRIBE __keyspace@0__:" + A);
        rig.gate.hold();
        rig.cluster.owner(NEW_A).notify("__keyspace@0__:" + NEW_A, "set");
        assertThat(client.replies()).isEmpty();
        rig.gate.cutOver();
        assertThat(client.replies()).containsExactly("[message, __keyspace@0__:" + A + ", set]");
    }

    @Test
    void aClientThatSubscribesByTheNewNameHearsThatName() {
        rig.gate.cutOver();
        client.call("SUBSCRIBE __keyspace@0__:" + NEW_A);
        rig.cluster.owner(NEW_A).notify("__keyspace@0__:" + NEW_A, "set");
        assertThat(client.replies()).containsExactly("[message, __keyspace@0__:" + NEW_A + ", set]");
    }

    @Test
    void everyNodeCountsASubscriberWhoHearsEachMessageOnce() {
        client.call("SUBSCRIBE news");
        assertThat(rig.cluster.nodes.stream().map(node -> node.notify("news", "1")))
                .containsOnly(1);
        assertThat(client.replies()).containsExactly("[message, news, 1]");
        client.call("UNSUBSCRIBE");
        assertThat(rig.cluster.nodes.stream().map(node -> node.notify("news", "2")))
                .containsOnly(0);
    }

    @Test
    void aSubscriberWhoseNodeIsLostIsDisconnected() {
        client.call("SUBSCRIBE news");
        rig.cluster.owner(A).closeConnections();
        rig.loop.settle();
        assertThat(client.isClosed()).isTrue();
    }
}
