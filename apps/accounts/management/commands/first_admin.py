from django.core.management import BaseCommand

from apps.accounts.invitations import invite_first_admin


class Command(BaseCommand):
    help = "Print a one-time link that creates the first administrator, if there is none yet."

    def handle(self, *args: object, **options: object) -> None:
        if link := invite_first_admin():
            self.stdout.write(f"\nCreate the first administrator with this one-time link:\n{link}")
            self.stdout.flush()
