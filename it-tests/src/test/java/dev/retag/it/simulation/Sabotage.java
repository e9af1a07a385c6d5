package dev.retag.it.simulation;

import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.Reading;
import dev.retag.engine.catalogue.RunningProxies;
import dev.retag.engine.switchover.Copies;
import dev.retag.engine.switchover.GatePort;
import dev.retag.engine.switchover.ProxyFence;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;

/** Ways to take one rule out of the protocol. Each wraps a port, so the code under test stays as it ships. */
enum Sabotage {
    NONE,

    CLIENTS_REPORT_A_DRAIN_WITHOUT_DRAINING {
        @Override
        Client.Wire wire(Client.Wire real, World world) {
            return (client, entry) -> {
                Reading reading = real.checkIn(client, entry);
                return reading.hold() == null
                        ? reading
                        : real.checkIn(client, firstWord(entry) + " " + firstWord(reading.hold()));
            };
        }
    },

    CLIENTS_RESUME_ON_THEIR_OWN_TIMER {
        @Override
        Client.Wire wire(Client.Wire real, World world) {
            Map<String, Long> firstSeen = new HashMap<>();
            return (client, entry) -> {
                Reading reading = real.checkIn(client, entry);
                long since = firstSeen.computeIfAbsent(reading.hold(), hold -> world.now());
                return world.now() - since > 50 * World.MS ? new Reading(reading.gate(), null) : reading;
            };
        }
    },

    CLIENTS_IGNORE_THEIR_LEASE {
        @Override
        LongSupplier clientClock(LongSupplier real) {
            return () -> 0;
        }
    },

    CLIENTS_ADOPT_AN_EPOCH_THAT_IS_NOT_DURABLE {
        @Override
        Client.Wire wire(Client.Wire real, World world) {
            return (client, entry) -> {
                Reading reading = real.checkIn(client, entry);
                Map<String, String> gate = new HashMap<>(reading.gate());
                gate.put("durable", gate.get("epoch"));
                return new Reading(gate, reading.hold());
            };
        }
    },

    RETAG_LISTS_THE_CLIENTS_BEFORE_THE_HOLD {
        @Override
        GatePort gate(GatePort real) {
            return new Relay(real) {
                private final Set<String> listed = new HashSet<>();
                private boolean holding;

                @Override
                public void hold(String attempt, SlotSet slots, long millis) {
                    holding = true;
                    super.hold(attempt, slots, millis);
                }

                @Override
                public void release(String attempt) {
                    holding = false;
                    super.release(attempt);
                }

                @Override
                public Map<String, String> clients() {
                    Map<String, String> clients = super.clients();
                    if (!holding) {
                        listed.addAll(clients.keySet());
                    }
                    clients.keySet().retainAll(listed);
                    return clients;
                }
            };
        }
    },

    RETAG_DROPS_CLIENTS_BEFORE_THEIR_LEASE_ENDS {
        @Override
        GatePort gate(GatePort real) {
            return new Relay(real) {
                @Override
                public Home home() {
                    Home home = super.home();
                    return new Home(home.settledMs() / 5, home.leaseMs() / 5);
                }
            };
        }
    },

    RETAG_HOLDS_RIGHT_AFTER_A_FAILOVER {
        @Override
        GatePort gate(GatePort real) {
            return new Relay(real) {
                @Override
                public Home home() {
                    return new Home(Long.MAX_VALUE, super.home().leaseMs());
                }
            };
        }
    },

    RETAG_OVERLOOKS_A_FAILOVER_AFTER_THE_ROLL_CALL {
        @Override
        GatePort gate(GatePort real) {
            return new Relay(real) {
                @Override
                public void hold(String attempt, SlotSet slots, long millis) {
                    home();
                    super.hold(attempt, slots, millis);
                }

                @Override
                public boolean commit(String attempt, int unheld, SlotSet switched) {
                    home();
                    return super.commit(attempt, unheld, switched);
                }
            };
        }
    },

    RETAG_COMMITS_AFTER_THE_HOLD_HAS_EXPIRED {
        @Override
        GatePort gate(GatePort real) {
            return new Relay(real) {
                @Override
                public boolean commit(String attempt, int unheld, SlotSet switched) {
                    return super.commit(attempt, Integer.MAX_VALUE, switched);
                }
            };
        }
    },

    RETAG_COMMITS_BEFORE_THE_COPIES_ARE_REPLICATED {
        @Override
        Copies copies(Copies real) {
            return new Copies() {
                @Override
                public void catchUp() {
                    real.catchUp();
                }

                @Override
                public void rehearse(long budgetMs) {
                    real.rehearse(budgetMs);
                }

                @Override
                public void settle(Runnable inTime) {
                    real.settle(inTime);
                }

                @Override
                public void replicate() {}

                @Override
                public void confirmQuiet(Runnable inTime) {
                    real.confirmQuiet(inTime);
                }
            };
        }
    },

    RETAG_CHANGES_THE_RULES_WITHOUT_WAITING {
        @Override
        GatePort gate(GatePort real) {
            return new Relay(real) {
                @Override
                public Rules rules() {
                    return new Rules(0, Map.of(), "");
                }
            };
        }
    },

    RETAG_CHANGES_THE_RULES_BEHIND_A_DROPPED_CLIENT {
        @Override
        GatePort gate(GatePort real) {
            return new Relay(real) {
                @Override
                public Rules rules() {
                    return new Rules(super.rules().changedIn(), Map.of(), "");
                }
            };
        }
    },

    /** {@link Client} then reports a WAIT for its entry as successful without making it. */
    CLIENTS_RELY_ON_AN_ENTRY_THAT_IS_NOT_REPLICATED,

    RETAG_LEAVES_A_DROPPED_PROXY_CONNECTED {
        @Override
        ProxyFence.Nodes nodes(ProxyFence.Nodes real) {
            return killingNothing(real);
        }
    },

    /** {@link Client} then opens a connection for an operation that has entered already, and sends it at once. */
    A_PROXY_USES_A_CONNECTION_NEWER_THAN_ITS_CHECK_IN,

    /** {@link Simulation} then leaves the job at rest in the catalogue. */
    RETAG_SWITCHES_WITHOUT_A_MARK,

    /** {@link Simulation} then marks the first primary alone. */
    RETAG_MARKS_ONE_PRIMARY,

    /** {@link ProxySide} then asks the first primary alone. */
    A_PROXY_BELIEVES_ONE_PRIMARY,

    /** {@link ProxySide} then takes the entry for the gate, whatever its status. */
    A_PROXY_GOES_BY_A_MARKED_ENTRY,

    /** {@link ProxySide} then lets a drain pass over the operations that began before it knew the job. */
    A_PROXY_FORGETS_WHAT_RAN_BEFORE_THE_JOB,

    /** {@link ProxySide} then serves however old its reading is, which matters where CLIENT KILL is denied. */
    A_PROXY_IGNORES_THE_CATALOGUES_LEASE,

    /** {@link ProxySide} then takes whatever the gate says. */
    A_PROXY_BELIEVES_A_GATE_THAT_WENT_BACK {
        @Override
        Violation.Kind breaks() {
            return Violation.Kind.ENDLESS_HOLD;
        }
    },

    THE_HOLD_NEVER_EXPIRES {
        @Override
        Violation.Kind breaks() {
            return Violation.Kind.ENDLESS_HOLD;
        }

        @Override
        GatePort gate(GatePort real) {
            return new Relay(real) {
                @Override
                public void hold(String attempt, SlotSet slots, long millis) {
                    super.hold(attempt, slots, Integer.MAX_VALUE);
                }
            };
        }
    };

    Violation.Kind breaks() {
        return Violation.Kind.LOST_WRITE;
    }

    boolean concernsProxies() {
        return name().contains("PROXY") || name().contains("MARK");
    }

    Client.Wire wire(Client.Wire real, World world) {
        return real;
    }

    LongSupplier clientClock(LongSupplier real) {
        return real;
    }

    GatePort gate(GatePort real) {
        return real;
    }

    Copies copies(Copies real) {
        return real;
    }

    ProxyFence.Nodes nodes(ProxyFence.Nodes real) {
        return real;
    }

    private static ProxyFence.Nodes killingNothing(ProxyFence.Nodes real) {
        return new ProxyFence.Nodes() {
            @Override
            public void mark() {
                real.mark();
            }

            @Override
            public ProxyFence.Listing list() {
                return real.list();
            }

            @Override
            public boolean kill(List<RunningProxies.Connection> connections) {
                return true;
            }
        };
    }

    private static String firstWord(String text) {
        return text.substring(0, text.indexOf(' '));
    }
}
