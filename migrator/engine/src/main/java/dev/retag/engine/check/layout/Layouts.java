package dev.retag.engine.check.layout;

import dev.retag.engine.check.layout.Layout.Split;
import java.util.List;

/** The table of libraries, from their sources. Where several fit one unit, the first wins. */
final class Layouts {
    private static final String JOB_LISTS =
            "$wait list, $active list, $paused list, $delayed zset, $completed zset, $failed zset, $stalled-check string";

    static final String SPRING_SESSION = "Spring Session";

    static final Layout BULLMQ = new Layout("BullMQ", Split.BY_QUEUE, "uses a queue's lists and its jobs in one script")
            .seenBy("$meta hash")
            .onlyForUnits(".*:")
            .provedBy(
                    JOB_LISTS
                            + ", $marker zset, $prioritized zset, $waiting-children zset, $repeat zset, $id string & $events stream")
            .usesTogether(
                    "$wait $active $paused $id $meta $events $marker $delayed $prioritized $pc $completed $failed"
                            + " $stalled $stalled-check $waiting-children $limiter $repeat $# $#:lock $#:logs $#:dependencies $de:#");

    /** No name shows it. Where {@link RedissonSigns} do, any key may be an object that a transaction will lock. */
    static final Layout REDISSON_LOCKS = new Layout(
                    "Redisson",
                    Split.WITH_COMPANIONS,
                    "has taken locks on this node, as its transactions do too, and releases each with its channel in one script")
            .usesTogether("$ redisson_lock__channel:$");

    static final List<Layout> ALL = List.of(
            BULLMQ,
            new Layout("Bull", Split.BY_QUEUE, "uses a queue's lists and its jobs in one script")
                    .seenBy("$id string, $stalled-check string")
                    .onlyForUnits(".*:")
                    .provedBy(JOB_LISTS + ", $priority zset")
                    .usesTogether(
                            "$wait $active $paused $meta-paused $id $delayed $priority $completed $failed $stalled"
                                    + " $stalled-check $limiter $repeat $# $#:lock $#:logs"),
            new Layout("asynq", Split.NEVER, "uses a queue's lists and its tasks in one script, and fixes their names")
                    .seenBy(
                            "$pending list, $active list, $scheduled zset, $retry zset, $archived zset, $completed zset,"
                                    + " $processed string, $groups set")
                    .onlyForUnits("(.*:)?asynq:\\{[^}]*}:")
                    .usesTogether(
                            "$pending $active $scheduled $retry $archived $completed $lease $paused $processed $t:#"),
            new Layout("RQ", Split.NEVER, "changes a job, its queue and its registries in one transaction")
                    .seenBy("$queues set, $workers set")
                    .onlyForUnits("(.*\\W)?rq}?:")
                    .usesTogether("$queues $queue:# $job:# $wip:# $finished:# $failed:# $results:# $worker:#"),
            new Layout("Hangfire", Split.NEVER, "changes a job, its state and its queue in one transaction")
                    .seenBy("$job:#:state hash")
                    .provedBy("$job:# hash & $job:#:history list")
                    .usesTogether(
                            "$queues $queue:# $job:# $job:#:state $job:#:history $schedule $processing $succeeded")
                    .owns("$job:* $queue:* $queues $server:* $servers $stats:* $schedule $processing $succeeded $failed"
                            + " $deleted $awaiting $retries $recurring-job* $lock*"),
            new Layout(
                            "Sidekiq",
                            Split.NEVER,
                            "waits on all its queues in one command, and pushes to them in a transaction")
                    .seenBy("$queues set, $processes set")
                    .provedBy("$queue:default list, $stat:processed string, $schedule zset, $retry zset, $dead zset,"
                            + " $queues set & $processes set")
                    .usesTogether(
                            "$queues $queue:default $queue:# $schedule $retry $dead $processes $stat:processed $#:#:~ $#:#:~:workers")
                    .owns(
                            "$queues $queue:* $schedule $retry $dead $processes $stat:* $#:#:~ $#:#:~:work $#:#:~:workers $#:#:~-signals $j|* $h|*"),
            new Layout(
                            "Celery",
                            Split.NEVER,
                            "waits on all its queues in one command, and restores messages in a transaction")
                    .seenBy("$_kombu.binding.# set, $unacked_index zset")
                    .usesTogether("$celery $celery\006\0263 $unacked $unacked_index $_kombu.binding.celery")
                    .owns("$#")
                    .except("$celery-task-meta-*"),
            new Layout("Laravel Horizon", Split.NEVER, "changes its job lists and the jobs' hashes in one script")
                    .seenBy("$recent_jobs zset, $pending_jobs zset, $measured_queues set")
                    .usesTogether(
                            "$recent_jobs $pending_jobs $completed_jobs $failed_jobs $# $measured_queues $queue:#")
                    .owns("$# $job:* $queue:* $snapshot:* $master:* $supervisor:* $commands:* $failed:*"),
            new Layout("Laravel's queue", Split.NEVER, "uses a queue's list and its sets in one script")
                    .seenBy("$:notify list, $:reserved zset, $:delayed zset")
                    .onlyForUnits(".*queues:[^:]+|.*queues:\\{[^}]*}")
                    .usesTogether("$ $:notify $:reserved $:delayed")
                    .owns("$ $:notify $:reserved $:delayed"),
            new Layout(SPRING_SESSION, Split.UNTAGGED, "renames one session's key to another's at each login")
                    .seenBy("$sessions:@ hash lastAccessedTime")
                    .usesTogether("$sessions:# $sessions:expires:#")
                    .owns("$sessions:* $expirations:* $index:*"),
            new Layout("Spring Data", Split.BY_ENTITY, "intersects a repository's index sets in one command")
                    .seenBy("$:#:idx set, $:#:phantom hash")
                    .provedBy("$ set & $:# hash _class")
                    .usesTogether("$:city:# $:name:#")
                    .owns("$ $:*"),
            new Layout(
                            "Redisson",
                            Split.WITH_COMPANIONS,
                            "uses a cache and its companion keys in one script, and makes some only later")
                    .seenBy("redisson__timeout__set:$, redisson__idle__set:$, redisson__map_cache__last_access__set:$")
                    .usesTogether(
                            "$ redisson__timeout__set:$ redisson__idle__set:$ redisson__map_cache__last_access__set:$"
                                    + " redisson__execute_task_once_latch:$ redisson_map_cache_expired:$ $:redisson_options"),
            new Layout(
                            "Redisson",
                            Split.WITH_COMPANIONS,
                            "uses an object, its companion keys and its channel in one script")
                    .seenBy("redisson_#:$, $:redisson_#, $:config hash hashIterations")
                    .usesTogether("$"),
            new Layout("Redisson", Split.WITH_COMPANIONS, "uses an object and the keys named after it in one script")
                    .seenBy("$:^ set, $:^ list, $:permits zset, $:allocation string")
                    .provedBy("$ hash, $ string")
                    .usesTogether("$"),
            new Layout("Bottleneck", Split.BY_NAME, "uses all the keys of a limiter in one script")
                    .seenBy("$_settings hash nextRequest")
                    .onlyForUnits("(.*\\W)?b_.*")
                    .usesTogether("$_settings $_job_weights $_job_expirations $_job_clients $_client_running"
                            + " $_client_num_queued $_client_last_registered $_client_last_seen"),
            new Layout("Redisson", Split.WITH_COMPANIONS, "uses a JCache cache and its companion keys in one script")
                    .seenBy("jcache_timeout_set:$")
                    .usesTogether("$ jcache_timeout_set:$ jcache_created_channel:$ jcache_removed_channel:$"));

    private Layouts() {}
}
