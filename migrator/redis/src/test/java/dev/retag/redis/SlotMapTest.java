package dev.retag.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.redis.SlotMap.Hosts;
import java.util.List;
import org.junit.jupiter.api.Test;

class SlotMapTest {
    private static final List<Tree> RANGES = Tree.of(
                    Tree.of(100, 16383, node("", 7001, "b.example"), node("10.0.0.3", 7002, "c.example")),
                    Tree.of(0, 49, node("10.0.0.1", 7000, "a.example")))
            .items();

    private static Tree node(String ip, int port, String name) {
        return Tree.of(ip, port, "id" + port, Tree.of("hostname", name));
    }

    private static SlotMap<String> read(Hosts hosts) {
        return new SlotMap<>(RANGES, "asked", hosts, member -> member.host() + ":" + member.port());
    }

    @Test
    void aNodeThatAnnouncesNoHostIsWhereTheReplyCameFrom() {
        SlotMap<String> map = read(Hosts.PREFERRED);

        assertThat(map.nodes()).containsExactly("10.0.0.1:7000", "asked:7001", "10.0.0.3:7002");
        assertThat(map.owner(49)).isEqualTo("10.0.0.1:7000");
        assertThat(map.owner(50)).isNull();
        assertThat(map.replicasOf("asked:7001")).containsExactly("10.0.0.3:7002");
    }

    @Test
    void aRedirectIsFollowedToTheHostThatIsDialled() {
        assertThat(read(Hosts.OTHER).announcedAt("10.0.0.1", 7000)).isEqualTo("a.example:7000");
    }

    @Test
    void hostNamesAreDialledIfTheSeedIsOne() {
        assertThat(SlotMap.chooseHosts(RANGES, "asked", List.of("a.example:7000"), any -> true))
                .isEqualTo(Hosts.OTHER);
        assertThat(SlotMap.chooseHosts(RANGES, "asked", List.of("10.0.0.1:7000"), any -> true))
                .isEqualTo(Hosts.PREFERRED);
    }

    @Test
    void theOtherKindIsTakenOnlyIfItCanBeReached() {
        assertThat(SlotMap.chooseHosts(
                        RANGES, "asked", List.of(), nodes -> nodes.get(0).host().endsWith("example")))
                .isEqualTo(Hosts.OTHER);
        assertThat(SlotMap.chooseHosts(RANGES, "asked", List.of(), any -> false))
                .isNull();
    }
}
