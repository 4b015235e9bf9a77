"""What an export can carry beside the five artifacts. Other apps register the parts."""

from collections.abc import Collection

from apps.core.errors import Invalid
from apps.workflow.registry import ExportPart, all_hooks


def all_parts() -> list[ExportPart]:
    return [part for app in all_hooks() for part in app.export_parts]


def parts_named(names: Collection[str]) -> list[ExportPart]:
    if unknown := sorted(set(names) - {part.name for part in all_parts()}):
        raise Invalid(f"This version cannot export {', '.join(unknown)}. Leave it out of `include`.")
    return [part for part in all_parts() if part.name in names]
