/** What the commands share: a job's lock and heartbeat, its waves, its switches and its report. */
@NullMarked
package dev.retag.engine.job;

import org.jspecify.annotations.NullMarked;
