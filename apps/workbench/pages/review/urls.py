from django.urls import include, path

from apps.workbench.pages.review import presses, views

_OF_A_TABLE = [
    path("", views.page, name="page"),
    path("submit/", presses.submit, name="submit"),
    path("withdraw/", presses.withdraw, name="withdraw"),
    path("hand-over/", presses.hand_over, name="hand_over"),
    path("verdict/", presses.verdict, name="verdict"),
    path("revoke/", presses.revoke, name="revoke"),
    path("<int:submission_id>/", views.one_round, name="round"),
    path("<int:submission_id>/comments/", presses.remark, name="remark"),
]

app_name = "review"
urlpatterns = [
    path("review-policy/", views.policy, name="policy"),
    path("tables/<slug:table_id>/review/", include(_OF_A_TABLE)),
]
