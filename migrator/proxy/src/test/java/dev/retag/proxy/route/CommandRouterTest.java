package dev.retag.proxy.route;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.proxy.fake.FakeCommands;
import dev.retag.proxy.fake.Orders;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandRouterTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        GET other                       | Single other         | Single other
        GET {t}:b:x                     | Single {t}:b:x       | Single {b}:t:x
        GET {b}:t:x                     | Single {b}:t:x       | Single {b}:t:x
        RENAME {t}:b:x {t}:b:y          | Single {t}:b:x       | Single {b}:t:x
        MGET {t}:b:x {t}:c:x            | Single {t}:b:x       | Scatter {b}:t:x
        DEL {t}:b:x other               | Scatter {t}:b:x      | Scatter {b}:t:x
        RENAME {t}:b:x {t}:c:x          | Single {t}:b:x       | CROSSSLOT retag proxy
        RENAME {t}:b:x other            | CROSSSLOT Keys in    | CROSSSLOT Keys in
        SORT {t}:b:x BY {t}:b:w*        | Single {t}:b:x       | Single {b}:t:x
        SORT {t}:b:x BY {t}:*:w         | Single {t}:b:x       | ERR retag proxy: the BY and GET
        COPY {t}:b:x {t}:b:y DB 0       | Single {t}:b:x       | Single {b}:t:x
        COPY {t}:b:x {t}:b:y DB 1       | Single {t}:b:x       | ERR retag proxy: COPY would carry
        """)
    void aCommandIsRoutedByItsLiveNames(String command, String before, String after) {
        assertThat(route(command, Orders.BEFORE)).startsWith(before);
        assertThat(route(command, Orders.AFTER)).startsWith(after);
    }

    @ParameterizedTest
    @CsvSource({
        "GET a, KEYED",
        "BLPOP a 0, POP",
        "CONFIG GET a, ANY_NODE",
        "config Set a b, EVERYWHERE",
        "CONFIG REWRITE, REFUSED",
        "SCRIPT KILL, KILL",
        "CLUSTER KEYSLOT a, ANY_NODE",
        "CLUSTER SLOTS, CLUSTER",
        "FT.SEARCH a, MODULE",
        "MONITOR, REFUSED"
    })
    void theTableGoesBySubcommandAndRefusesWhatItDoesNotKnow(String command, Treatment treatment) {
        assertThat(FakeCommands.statement(command).treatment()).isEqualTo(treatment);
    }

    private static String route(String command, Naming naming) {
        CommandRoute route = CommandRouter.route(FakeCommands.statement(command), naming, 0);
        return route instanceof CommandRoute.Refuse refuse
                ? refuse.error().text()
                : route.getClass().getSimpleName() + " " + route.keys().main().live();
    }
}
