/** Temporary copies that follow a big key while the application writes to it. */
@NullMarked
package dev.retag.engine.bigkey.shadow;

import org.jspecify.annotations.NullMarked;
