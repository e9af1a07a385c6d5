package dev.retag.cli.watch;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import ch.qos.logback.core.spi.ContextAwareBase;
import java.util.LinkedHashMap;
import java.util.Map;

/** Configures logback in code, which starts much faster than XML. Logback finds it as a service. */
public final class LogSetup extends ContextAwareBase implements Configurator {
    /** For the service loader. */
    public LogSetup() {}

    @Override
    public ExecutionStatus configure(LoggerContext logs) {
        ToConsole appender = new ToConsole();
        appender.setContext(logs);
        appender.start();
        // Libraries stay silent even with --verbose: Redisson logs the arguments of commands.
        logs.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.OFF);
        Logger own = logs.getLogger("dev.retag");
        own.setLevel(Level.DEBUG);
        own.addAppender(appender);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    private static final class ToConsole extends UnsynchronizedAppenderBase<ILoggingEvent> {
        @Override
        protected void append(ILoggingEvent event) {
            Console console = Console.current();
            if (console == null || !console.shows(event.getLevel())) {
                return;
            }
            Map<String, Object> fields = new LinkedHashMap<>();
            if (event.getKeyValuePairs() != null) {
                event.getKeyValuePairs().forEach(pair -> fields.put(pair.key, pair.value));
            }
            Throwable cause = event.getThrowableProxy() instanceof ThrowableProxy proxy ? proxy.getThrowable() : null;
            console.log(event.getLevel(), event.getFormattedMessage(), fields, cause);
        }
    }
}
