package dev.retag.proxy.fake;

import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.client.names.SlotSet;
import dev.retag.proxy.route.JobNames;
import dev.retag.proxy.route.Naming;
import dev.retag.redis.split.Relaxations;
import java.util.List;

/** A job that gives each order of the tag {@code {t}} a tag of its own. */
public final class Orders {
    public static final Rule RULE = new Rule("{t}:<id>:<rest*>", "{<id>}:t:<rest>");

    /** Two keys whose new names are on the first and on the second node. The old tag is on the third. */
    public static final String A = "{t}:b:x";

    public static final String NEW_A = "{b}:t:x";
    public static final String B = "{t}:c:x";
    public static final String NEW_B = "{c}:t:x";

    public static final Naming BEFORE = naming(SlotSet.NONE, Relaxations.NONE);
    public static final Naming AFTER = naming(SlotSet.ALL, Relaxations.NONE);

    private Orders() {}

    public static Naming naming(SlotSet switched, Relaxations relaxations) {
        return new Naming(List.of(job("orders", RULE, switched, relaxations)));
    }

    public static JobNames job(String name, Rule rule, SlotSet switched, Relaxations relaxations) {
        return new JobNames(
                name, Mapping.of(List.of(), List.of(rule)), switched, false, false, 1 + switched.size(), relaxations);
    }
}
