/** Carries out operations: attempts and their order, blocking, transactions, and operations across tags. */
@NullMarked
package dev.retag.proxy.exec;

import org.jspecify.annotations.NullMarked;
