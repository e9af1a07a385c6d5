package dev.retag.engine.command;

import dev.retag.engine.job.CommandTotals;
import dev.retag.engine.job.GateOpener;
import dev.retag.engine.job.JobControl;
import dev.retag.engine.job.StartChecks;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.ReceiptLayout;
import dev.retag.engine.state.Transitions;

/** {@code init}: creates the gate, so that proxies and clients can be deployed before any copy. */
record InitCommand(JobControl control, GateOpener gate, StartChecks checks, CommandTotals totals) {
    void run() {
        if (control.state().isFresh()) {
            checks.refuseOverlap();
            checks.refuseIfNewNamesExist();
            JobState state = control.lock();
            if (state.isFresh()) {
                gate.open(state, Transitions.next(state, Transitions.Event.OPEN_GATE), ReceiptLayout.SMALLEST);
                totals.note("The gate is open, so proxies and clients can join. No key was copied.");
                return;
            }
        }
        totals.note("The job has its gate already.");
    }
}
