/** What a running command shows of itself: logs, progress and metrics. */
@NullMarked
package dev.retag.cli.watch;

import org.jspecify.annotations.NullMarked;
