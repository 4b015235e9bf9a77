from django.core.management import BaseCommand, CommandError

from apps.audit.models import Event
from apps.audit.services import first_broken_event


class Command(BaseCommand):
    help = "Recompute the audit log's hash chain. Exits 1 if an event was changed or removed."

    def handle(self, *args: object, **options: object) -> None:
        if broken := first_broken_event():
            raise CommandError(f"The chain breaks at event {broken.pk} ({broken}).")
        last = Event.objects.last()
        self.stdout.write(f"{Event.objects.count()} events, unbroken. Latest hash: {last.hash if last else 'none'}")
