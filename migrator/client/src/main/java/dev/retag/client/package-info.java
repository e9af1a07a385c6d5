/** What an application uses to find the live name of a key. Start at {@link dev.retag.client.Gate}. */
@NullMarked
package dev.retag.client;

import org.jspecify.annotations.NullMarked;
