package dev.retag.proxy.fake;

import dev.retag.client.protocol.Verdict;
import dev.retag.proxy.jobs.Admission;
import dev.retag.proxy.jobs.Ticket;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Placement;

/** A gate that the test holds and switches. */
public final class FakeGate implements Admission {
    private final Runnable onCheckIn;
    private Naming naming = Orders.BEFORE;
    private Verdict verdict = Verdict.SAFE;
    private String fault;
    private boolean holding;
    private int running;

    FakeGate(Runnable onCheckIn) {
        this.onCheckIn = onCheckIn;
    }

    /** Stops the keys that move. */
    public void hold() {
        holding = true;
        onCheckIn.run();
    }

    /** Makes this the naming, and ends any hold. */
    public void switchTo(Naming next) {
        naming = next;
        holding = false;
        onCheckIn.run();
    }

    public void cutOver() {
        switchTo(Orders.AFTER);
    }

    /** What tickets end with from now on. */
    public void setVerdict(Verdict next) {
        verdict = next;
        onCheckIn.run();
    }

    public void setFault(String why) {
        fault = why;
    }

    /** How many operations on moving keys a hold would wait for. */
    public int running() {
        return running;
    }

    @Override
    public Naming naming() {
        return naming;
    }

    @Override
    public Ticket tryEnter(Placement keys, boolean anyKey, long namedAt, long now) {
        boolean moves = keys.moves() || anyKey;
        if (keys.naming() != naming || (moves && (holding || fault != null))) {
            return null;
        }
        running += moves ? 1 : 0;
        return new Ticket() {
            private boolean ended;

            @Override
            public Verdict end(long time) {
                if (ended) {
                    throw new AssertionError("A ticket was ended twice");
                }
                ended = true;
                running -= moves ? 1 : 0;
                return judge();
            }

            @Override
            public Verdict judge() {
                return moves ? verdict : Verdict.SAFE;
            }

            @Override
            public boolean mustYield() {
                return moves && holding;
            }
        };
    }

    @Override
    public String fault() {
        return fault;
    }

    @Override
    public String whyWaiting() {
        return "its keys are held";
    }

    @Override
    public boolean isHolding() {
        return holding;
    }

    @Override
    public boolean isInGoodStanding() {
        return fault == null;
    }

    @Override
    public boolean checkedInSince(long time) {
        return !holding;
    }
}
