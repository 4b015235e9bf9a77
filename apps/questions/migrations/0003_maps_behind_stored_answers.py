from django.apps.registry import Apps
from django.db import migrations
from django.db.models import OuterRef, Subquery


def point_at_maps(apps: Apps, schema_editor: object) -> None:
    """Answers are append-only, so what they lack is noted on their questions."""
    all_revisions = apps.get_model("mapping", "Revision").objects
    latest = all_revisions.filter(table=OuterRef("table")).order_by("-number")
    apps.get_model("questions", "Question").objects.update(revision_at_upgrade=Subquery(latest.values("pk")[:1]))

    answers = apps.get_model("questions", "Answer").objects.select_related("question")
    for answer in answers.order_by("question_id", "-pk").distinct("question_id"):
        question = answer.question
        revisions = all_revisions.filter(table=question.table_id).defer("document").order_by("number")
        chosen = revisions.filter(summary=f"Q{question.number}: {answer.resolution}")
        if answer.kind == "chose" and (made := chosen.last()):
            question.chosen_over = revisions.get(number=made.number - 1)
            question.save(update_fields=["chosen_over"])


class Migration(migrations.Migration):
    dependencies = [("questions", "0002_sending_back_and_earlier_maps")]

    operations = [migrations.RunPython(point_at_maps, migrations.RunPython.noop)]
