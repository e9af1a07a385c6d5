package dev.retag.it.proxy;

import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.Sighting;
import dev.retag.engine.plan.PlanFile;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Waits;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;

/** A gate that the test drives by the documented protocol, so that it can stop inside a hold. It copies no keys. */
final class BareGate {
    private final Db db;
    private long epoch = 1;

    BareGate(Lab lab) {
        db = lab.db();
        db.call(
                "HSET",
                Orders.GATE,
                "version",
                1,
                "epoch",
                epoch,
                "durable",
                epoch,
                "switched",
                "",
                "plan",
                PlanFile.read(lab.plan()).mapping().toJson());
        PlanFile.read(lab.plan())
                .relaxations()
                .toFields()
                .forEach((field, value) -> db.call("HSET", Orders.GATE, field, value));
    }

    /** Returns when every client has drained. */
    void hold() {
        String id = UUID.randomUUID().toString();
        db.call("SET", Orders.HOLD, id + " " + SlotSet.ALL);
        awaitEntries(entry -> entry.endsWith(" " + id));
    }

    /** Makes these the switched slots, ends any hold, and returns when every client knows. */
    void switchTo(SlotSet slots) {
        epoch++;
        db.call("HSET", Orders.GATE, "epoch", epoch, "durable", epoch, "switched", slots.toString());
        db.call("DEL", Orders.HOLD);
        awaitEntries(entry -> entry.endsWith("@" + epoch + " -"));
    }

    void cutOver() {
        switchTo(SlotSet.ALL);
    }

    private void awaitEntries(Predicate<String> wanted) {
        Waits.until("the gate's clients", () -> {
            db.home(Orders.GATE).call("PUBLISH", Orders.GATE, "test");
            return db.texts("HVALS", Orders.CLIENTS).stream().allMatch(wanted);
        });
    }

    /** The cases that proxies have stored. */
    List<String> findings() {
        return db.texts("HKEYS", Sighting.hashOf(Orders.JOB)).stream()
                .filter(field -> !field.equals("version"))
                .toList();
    }
}
