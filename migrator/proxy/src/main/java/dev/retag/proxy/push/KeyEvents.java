package dev.retag.proxy.push;

import dev.retag.proxy.exec.Services;
import dev.retag.proxy.route.Node;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Gives one client's key events their old names. retag writes only names that are not live, so dropping their events
 * drops its own. But at the end of a hold another proxy may know of the switch first, so such an event waits for a
 * check-in that was sent after it.
 */
final class KeyEvents {
    interface Delivery {
        void deliver(Subscription via, KeyEvent event, String name);
    }

    private record Deferred(long arrivedAt, @Nullable String nameThen, Node node, Subscription via, KeyEvent event) {}

    private final Services services;
    private final Delivery delivery;
    private final ArrayDeque<Deferred> deferred = new ArrayDeque<>(1);

    KeyEvents(Services services, Delivery delivery) {
        this.services = services;
        this.delivery = delivery;
    }

    void accept(Node node, Subscription via, KeyEvent event) {
        String name = visible(node, event);
        if (deferred.isEmpty() && name != null) {
            delivery.deliver(via, event, name);
        } else if (name != null
                || ((services.admission().isHolding() || !deferred.isEmpty())
                        && !event.isOfACopy()
                        && !event.key().startsWith("retag:"))) {
            deferred.add(new Deferred(services.loop().nanoTime(), name, node, via, event));
        }
    }

    private @Nullable String visible(Node node, KeyEvent event) {
        return event.isIn(services.database())
                ? services.admission().naming().visible(event.key(), node.onTarget())
                : event.key();
    }

    void onCheckIn() {
        while (!deferred.isEmpty()
                && (deferred.element().nameThen() != null
                        || services.admission()
                                .checkedInSince(deferred.element().arrivedAt()))) {
            Deferred next = deferred.remove();
            String name = next.nameThen() != null ? next.nameThen() : visible(next.node(), next.event());
            if (name != null) {
                delivery.deliver(next.via(), next.event(), name);
            }
        }
    }

    int waiting() {
        return deferred.size();
    }
}
