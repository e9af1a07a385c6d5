"""Django's cache on django-redis. set_many is a transaction over unrelated keys. It stops when its input ends."""
import sys
import threading
import time

from django.conf import settings

settings.configure(CACHES={"default": {"BACKEND": "django_redis.cache.RedisCache", "KEY_PREFIX": "{tenant:42}:django",
                                       "LOCATION": f"redis://127.0.0.1:{sys.argv[1]}"}})
from django.core.cache import cache  # noqa: E402

running = threading.Thread(target=sys.stdin.read, daemon=True)
running.start()
count = 0
while running.is_alive():
    count += 1
    pages = {f"page{n}": [count, n] for n in range(20)}
    cache.set_many(pages, 600)
    assert cache.get_many(pages) == pages
    assert 0 < cache.ttl("page7") <= 600
    cache.delete_many(["page1", "page2"])
    assert cache.delete_pattern("page1?") == 10
    assert len(cache.get_many(pages)) == 8
    print("round", flush=True)
    time.sleep(0.1)
