from django.db.models import Q

from apps.workflow.registry import Hooks

HOOKS = Hooks(table_lookups={"set_id": lambda pk: Q(sets=pk)})
