"""Runs some tasks on a real Celery worker whose keys are all under {celery}.

Arguments: the port, how many tasks to run, and the ids of earlier tasks whose results must still be there.
Prints the id of its first task.
"""
import sys

from celery import Celery
from celery.backends.redis import RedisBackend
from celery.contrib.testing.worker import start_worker

url = f"redis://127.0.0.1:{sys.argv[1]}"
# What result_backend_transport_options={"global_keyprefix": ...} does from Celery 5.3 on.
RedisBackend.task_keyprefix = "{celery}celery-task-meta-"
app = Celery(broker=url, backend=url)
app.conf.broker_transport_options = {"global_keyprefix": "{celery}", "polling_interval": 1}


@app.task(name="double")
def double(number):
    return 2 * number


with start_worker(app, perform_ping_check=False, shutdown_timeout=60):
    results = [double.delay(number) for number in range(int(sys.argv[2]))]
    assert [result.get(timeout=60) for result in results] == [2 * number for number in range(len(results))]
assert all(app.AsyncResult(task).state == "SUCCESS" for task in sys.argv[3:])
print(results[0].id)
