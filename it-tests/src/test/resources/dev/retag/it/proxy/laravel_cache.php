<?php
// Laravel's cache on phpredis. putMany is a transaction over unrelated keys. It stops when its input ends.
require 'Illuminate/Cache/autoload.php';
require 'Illuminate/Redis/autoload.php';

$redis = new Illuminate\Redis\RedisManager(null, 'phpredis', ['default' => ['host' => '127.0.0.1', 'port' => (int) $argv[1]]]);
$cache = new Illuminate\Cache\Repository(new Illuminate\Cache\RedisStore($redis, '{tenant:42}:laravel'));

stream_set_blocking(STDIN, false);
for ($round = 1; fgetc(STDIN) !== false || !feof(STDIN); $round++) {
    $pages = [];
    foreach (range(0, 19) as $n) {
        $pages["page$n"] = "$round of $n";
    }
    $right = $cache->putMany($pages, 600) && $cache->many(array_keys($pages)) === $pages
        && $cache->increment('visits') === $round && !$cache->add('page3', 'other', 600);
    if (!$right) {
        throw new RuntimeException("Round $round went wrong");
    }
    echo "round\n";
    usleep(100000);
}
