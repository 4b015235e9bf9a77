from django.urls import include, path

from apps.changes.views import answers, contract, incidents, lineage, packets, signatures

app_name = "changes"

_PAGES = [
    path("", packets.overview, name="overview"),
    path("check/", packets.check_source, name="check"),
    path("plan/", packets.review_queries, name="plan"),
    path("packets/", packets.index, name="packets"),
    path("packets/issue/", packets.issue, name="issue"),
    path("packets/<int:packet_id>/", packets.detail, name="packet"),
    path("packets/<int:packet_id>.md", packets.markdown, name="markdown"),
    path("packets/<int:packet_id>.json", packets.json, name="json"),
    path("answers/", answers.index, name="answers"),
    path("answers/<slug:slug>/", answers.topic, name="topic"),
    path("contract/", contract.index, name="contract"),
    path("contract/fields/<int:position>/", contract.field, name="field"),
    path("contract/draft/", contract.draft_again, name="draft"),
    path("contract/limits/", contract.take_limits, name="limits"),
    path("contract/import/", contract.import_odcs, name="import"),
    path("contract/sign/", contract.sign, name="sign"),
    path("contract.odcs.yaml", contract.download, name="odcs"),
    path("signatures/", signatures.index, name="signatures"),
    path("lineage/", lineage.index, name="lineage"),
    path("lineage.json", lineage.download, name="openlineage"),
    path("incidents/", incidents.index, name="incidents"),
]

urlpatterns = [
    path("tables/<slug:table_id>/changes/", include(_PAGES)),
    path("changes/defaults/", answers.index, name="defaults"),
    path("changes/defaults/<slug:slug>/", answers.topic, name="default"),
]
