"""Puts the encoding on record for uploads whose preview saw only ASCII.

Version 0.1.0 stored none for them, and guessed at each reading with a detector that later versions do not have. The
profile's notices say what it guessed, and say nothing if that was UTF-8.
"""

import json
import re

from django.apps.registry import Apps
from django.db import migrations


def record_encodings(apps: Apps, schema_editor: object) -> None:
    uploads = apps.get_model("sources", "Upload").objects.filter(read_options__has_key="separator")
    runs = apps.get_model("profiling", "ProfileRun").objects.order_by("id")
    unrecorded = uploads.exclude(read_options__has_key="encoding").order_by("position")
    for delivery, name in set(unrecorded.values_list("delivery", "name")):
        if (run := runs.filter(snapshot__delivery=delivery).last()) is None:
            continue  # never read, so there is no reading to keep
        notice = re.compile(rf"(?:{re.escape(name)}: )?The text is not UTF-8 and was read as (\S+)\. ")
        guesses = [found[1] for found in map(notice.match, json.loads(run.counts_json).get("notices", [])) if found]
        namesakes = list(unrecorded.filter(delivery=delivery, name=name))
        if len(guesses) not in (0, len(namesakes)):
            continue  # the notices do not say which of the files with this name they are about
        for upload, encoding in zip(namesakes, guesses or ["utf-8"] * len(namesakes), strict=True):
            upload.read_options["encoding"] = encoding
            upload.save(update_fields=["read_options"])


class Migration(migrations.Migration):
    dependencies = [("sources", "0003_held_columns"), ("profiling", "0001_initial")]

    operations = [migrations.RunPython(record_encodings, migrations.RunPython.noop)]
