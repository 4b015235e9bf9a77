from django.urls import include, path

from apps.chain.pages.review import post_handlers, sitting, together, views

_TABLE_PAGES = [
    path("", views.page, name="page"),
    path("submit/", post_handlers.submit, name="submit"),
    path("withdraw/", post_handlers.withdraw, name="withdraw"),
    path("hand-over/", post_handlers.hand_over, name="hand_over"),
    path("verdict/", post_handlers.verdict, name="verdict"),
    path("revoke/", post_handlers.revoke, name="revoke"),
    path("<int:submission_id>/", views.one_round, name="round"),
    path("<int:submission_id>/comments/", post_handlers.remark, name="remark"),
]
_SITTING_PAGES = [
    path("", sitting.page, name="sitting"),
    path("approve/", sitting.approve, name="approve_sitting"),
    path("reject/", sitting.reject, name="reject_in_sitting"),
    path("withdraw/", sitting.withdraw, name="withdraw_sitting"),
    path("hand-over/", sitting.hand_over, name="hand_over_sitting"),
]

app_name = "review"
urlpatterns = [
    path("review-policy/", views.policy, name="policy"),
    path("review/", together.page, name="together"),
    path("review/<int:sitting_id>/", include(_SITTING_PAGES)),
    path("tables/<slug:table_id>/review/", include(_TABLE_PAGES)),
]
