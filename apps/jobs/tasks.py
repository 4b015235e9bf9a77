import gc
import threading
from typing import Any

from celery import shared_task
from celery.signals import after_task_publish, beat_init, heartbeat_sent, worker_init, worker_ready

from apps.jobs import health, runner, services


@shared_task
def run_job(job_id: str) -> None:
    runner.run(job_id)


@shared_task
def sweep() -> None:
    services.recover()


@worker_init.connect
def _freeze_gc(**_: object) -> None:
    gc.freeze()  # the libraries never become garbage, so no job should pay for walking them


@beat_init.connect
def _pulse_with_each_task_sent(**_: object) -> None:
    after_task_publish.connect(health.touch_pulse_file)


@heartbeat_sent.connect
def _pulse(**_: object) -> None:
    health.touch_pulse_file()  # Celery's consumer loop sends this signal, and only while it reaches the broker


@worker_ready.connect
def _advertise_worker(sender: Any, **_: object) -> None:
    queues = [queue.name for queue in sender.task_consumer.queues]
    threading.Thread(target=health.advertise_worker_forever, args=[queues], daemon=True).start()
