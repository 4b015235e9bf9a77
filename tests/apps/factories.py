import factory

from apps.accounts.models import User

PASSWORD = "made-up-for-tests-71"


class PersonFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = User

    username = factory.Sequence(lambda n: f"person{n}")
    full_name = factory.LazyAttribute(lambda person: f"{person.username.capitalize()} Example")
    roles = ["analyst"]
    password = factory.django.Password(PASSWORD)
