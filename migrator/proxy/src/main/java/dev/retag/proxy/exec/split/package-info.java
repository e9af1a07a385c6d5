/** Operations whose keys have several new tags, carried out in parts. */
@NullMarked
package dev.retag.proxy.exec.split;

import org.jspecify.annotations.NullMarked;
