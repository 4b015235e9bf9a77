from django.conf import settings
from django.db import transaction

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core import vault
from apps.core.errors import Invalid
from apps.core.validation import is_storable, save_valid
from apps.engine.git.push import create_local_repository
from apps.engine.git.remote import check_remote, split_credential
from apps.exports.models import Repository

LOCAL = "local"


@transaction.atomic
def add_repository(name: str, url: str, branch: str, *, token: str = "", ssh_key: str = "", actor: User) -> Repository:
    actor.require(Role.ADMIN, to="add a repository")
    url, pasted_token = split_credential(url.strip())
    token = token or pasted_token or ""
    repository = Repository(
        name=name,
        url=url,
        branch=branch,
        locked_token=vault.lock(token.encode()) if token else "",
        locked_ssh_key=vault.lock(ssh_key.encode()) if ssh_key else "",
    )
    check_remote(repository.remote)
    save_valid(repository)
    audit.record("repository.added", actor=actor, subject=repository, url=url, branch=branch)
    return repository


def repository_named(name: str) -> Repository:
    if repository := is_storable(name) and Repository.objects.filter(name=name).first():
        return repository
    if name != LOCAL:
        raise Invalid(f"There is no repository named {name!r}. An admin can add it.")
    # Every instance has this one, so that a first export needs no set-up.
    create_local_repository(settings.LOCAL_REPOSITORY)
    return Repository.objects.get_or_create(name=LOCAL, defaults={"url": str(settings.LOCAL_REPOSITORY)})[0]
