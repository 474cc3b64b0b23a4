"""The Celery application that runs Goldgate's steps: `celery -A goldgate.worker worker`."""

from dagster_celery.make_app import make_app
from dagster_celery.tasks import create_task

from goldgate.errors import UsageError
from goldgate.orchestration.executors import BROKER_VARIABLE, broker_url, celery_settings

if not broker_url():
    raise UsageError(f"Set {BROKER_VARIABLE} to the redis:// URL that the workers share.")

app = make_app({"broker": broker_url(), "backend": broker_url()})
app.conf.update(celery_settings())
create_task(app)
