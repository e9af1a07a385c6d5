/** How the library reaches the gate through the application's own Redisson, Jedis or Lettuce client. */
@NullMarked
package dev.retag.client.connector;

import org.jspecify.annotations.NullMarked;
