package dev.retag.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Seeds;
import dev.retag.it.lab.ShopBooks;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Waits;
import dev.retag.it.proxy.Served;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * The shop sells through two proxies while its job goes forth and back, with a random fault after each switch. Its books
 * are the oracle, so the faults are those in which Redis itself loses no write. {@code -Dsoak.faults=N} asks for N.
 */
class ShopSoakIT {
    private enum Trouble {
        KILL_PROXY,
        FREEZE_PROXY,
        FAILOVER,
        QUICK_RESTART,
        RESHARD,
        RESET
    }

    @AutoClose
    final Lab lab = Fault.QUICK_RESTART.lab();

    private final SplittableRandom random = new SplittableRandom(Seeds.of("soak.seed"));
    private final List<Served> proxies = new CopyOnWriteArrayList<>();

    @Test
    void theBooksBalanceWhateverHappens() {
        lab.plan(ShopBooks.PLAN);
        lab.seed(10);
        lab.retag("init", "--client-lease", "3s");
        proxies.addAll(List.of(Served.spawn(lab), Served.spawn(lab)));
        AtomicInteger turn = new AtomicInteger();
        ShopBooks shop = lab.own(
                new ShopBooks(() -> proxies.get(turn.incrementAndGet() % 2).port(), 4, 10));
        shop.awaitTurns(20);
        lab.retag("run", "--full-speed", "--traffic", "off");
        List<Trouble> story = new ArrayList<>();
        int faults = Integer.getInteger("soak.faults", 2);
        for (int fault = 0; fault < faults; fault++) {
            if (fault % 4 == 1) {
                complete("rollback");
            }
            complete("cutover");
            shop.awaitTurns(20);
            story.add(Trouble.values()[random.nextInt(Trouble.values().length)]);
            strike(
                    story.get(fault),
                    random.nextBoolean() ? Key.of(ShopBooks.LEDGER) : Orders.newName(random.nextInt(1000), "sale"));
        }
        complete("cleanup");
        shop.awaitTurns(20);

        shop.expectBalanced();
        assertThat(shop.errors()).noneMatch(error -> error.contains("CROSSSLOT"));
        System.out.println("Soak: the books of " + shop.turns() + " sales balance after " + story.size() + " faults "
                + story.stream().collect(Collectors.groupingBy(each -> each, TreeMap::new, Collectors.counting())));
    }

    /** A switch may give up with exit 75, as it has only three attempts. */
    private void complete(String verb) {
        Object[] flags = verb.equals("cleanup")
                ? new Object[] {"--full-speed"}
                : new Object[] {"--full-speed", "--max-hold", "10s"};
        Waits.until(
                verb + " to succeed",
                () -> lab.attempt(verb, flags).expectExit(0, 75).exit() == 0);
    }

    private void strike(Trouble trouble, Key key) {
        Spawned proxy = (Spawned) proxies.get(0).command();
        switch (trouble) {
            case KILL_PROXY -> {
                proxy.kill();
                proxies.set(0, Served.spawn(lab));
            }
            case FREEZE_PROXY -> {
                proxy.freeze();
                Waits.pause(5000);
                proxy.thaw();
            }
            default -> Fault.valueOf(trouble.name()).strikeCluster(lab.faults(), key, () -> {});
        }
    }
}
