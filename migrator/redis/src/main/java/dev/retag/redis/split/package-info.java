/** Whether an operation still works once its keys have different tags. Pure: the proxy and the dry run both ask here. */
@NullMarked
package dev.retag.redis.split;

import org.jspecify.annotations.NullMarked;
