/** What a job keeps in the cluster: its phase, lock, gate and receipts. */
@NullMarked
package dev.retag.engine.state;

import org.jspecify.annotations.NullMarked;
