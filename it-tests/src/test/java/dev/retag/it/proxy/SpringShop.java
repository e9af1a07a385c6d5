package dev.retag.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.it.lab.Waits;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;
import org.springframework.data.annotation.Id;
import org.springframework.data.redis.core.RedisHash;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.index.Indexed;
import org.springframework.data.redis.repository.configuration.EnableRedisRepositories;
import org.springframework.data.repository.CrudRepository;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.session.Session;
import org.springframework.session.data.redis.RedisIndexedSessionRepository;
import org.springframework.session.data.redis.config.annotation.web.http.EnableRedisIndexedHttpSession;
import org.springframework.session.events.SessionDestroyedEvent;

/** A Spring Boot application with a template, a cache that is cleared by pattern, a repository and indexed sessions. */
@SpringBootConfiguration
@EnableAutoConfiguration
@EnableCaching
@EnableRedisRepositories(considerNestedRepositories = true)
public class SpringShop {
    private final Set<String> destroyed = ConcurrentHashMap.newKeySet();

    /** Stored as a hash, with a set for each city. */
    @RedisHash("{tenant:42}:person")
    public record Person(@Id String id, @Indexed String city) {}

    /** Looks people up through the index. */
    public interface People extends CrudRepository<Person, String> {
        List<Person> findByCity(String city);
    }

    /** Gives a new price each time that it is really called. */
    public static class Prices {
        private long calls;

        @Cacheable("prices")
        public long of(String item) {
            return ++calls;
        }

        @CacheEvict(cacheNames = "prices", allEntries = true)
        public void clear() {}
    }

    @Bean
    Prices prices() {
        return new Prices();
    }

    @EventListener
    void onDestroyed(SessionDestroyedEvent event) {
        destroyed.add(event.getSessionId());
    }

    /** Takes the proxy's port. */
    public static void main(String[] args) {
        System.setProperty("org.springframework.boot.logging.LoggingSystem", "none");
        try (ConfigurableApplicationContext context = SpringApplication.run(
                SpringShop.class,
                "--spring.main.web-application-type=none",
                "--spring.main.banner-mode=off",
                "--spring.cache.type=redis",
                "--spring.data.redis.cluster.nodes=127.0.0.1:" + args[0],
                "--spring.cache.redis.key-prefix={tenant:42}:cache:")) {
            Thread input = new Thread(() -> Wire.io(System.in::read));
            input.setDaemon(true);
            input.start();
            SpringShop shop = context.getBean(SpringShop.class);
            RedisIndexedSessionRepository sessions = context.getBean(RedisIndexedSessionRepository.class);
            String lasting = logIn(sessions, "stays");
            for (long round = 1; input.isAlive(); round++) {
                useData(context, round);
                shop.useSessions(sessions, lasting, round);
                System.out.println("round");
                Waits.pause(150);
            }
        }
    }

    private static void useData(ConfigurableApplicationContext context, long round) {
        assertThat(context.getBean(StringRedisTemplate.class).opsForValue().increment("{tenant:42}:order:spring:count"))
                .isEqualTo(round);

        Prices prices = context.getBean(Prices.class);
        assertThat(List.of(prices.of("tea"), prices.of("tea"))).containsOnly(round);
        prices.clear();

        People people = context.getBean(People.class);
        Person moved = people.save(new Person("mover", "city" + round));
        assertThat(people.findByCity("city" + round)).containsExactly(moved);
        assertThat(people.findByCity("city" + (round - 1))).isEmpty();
    }

    private void useSessions(RedisIndexedSessionRepository sessions, String lasting, long round) {
        String brief = logIn(sessions, "leaves");
        assertThat(sessions.findByPrincipalName("leaves")).containsOnlyKeys(brief);
        sessions.deleteById(brief);
        Waits.until("the logout's event", () -> destroyed.contains(brief));
        assertThat(destroyed).hasSize((int) round);
        assertThat(sessions.findByPrincipalName("stays")).containsOnlyKeys(lasting);
    }

    /** A login gives the session a new id, which renames its keys. */
    private static <S extends Session> String logIn(FindByIndexNameSessionRepository<S> sessions, String user) {
        S session = sessions.createSession();
        sessions.save(session);
        session.changeSessionId();
        session.setAttribute(FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME, user);
        sessions.save(session);
        return session.getId();
    }

    /** Indexed sessions. */
    @Configuration
    @EnableRedisIndexedHttpSession(redisNamespace = "{tenant:42}:session")
    static class Sessions {}
}
