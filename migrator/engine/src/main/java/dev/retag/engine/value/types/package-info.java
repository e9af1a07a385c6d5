/** One adapter for each type of value: how to page through it, read its elements by name, and write them. */
@NullMarked
package dev.retag.engine.value.types;

import org.jspecify.annotations.NullMarked;
