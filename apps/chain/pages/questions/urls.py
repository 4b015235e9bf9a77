from django.urls import path

from apps.chain.pages.questions import views

app_name = "questions"
_MEMO = "tables/<slug:table_id>/questions/"
_ONE = f"{_MEMO}<slug:question_id>/"
urlpatterns = [
    path(_MEMO, views.memo, name="memo"),
    path(f"{_MEMO}readings/", views.readings, name="readings"),
    path(f"{_MEMO}raise/", views.raise_by_hand, name="raise"),
    path(f"{_ONE}answer/", views.answer, name="answer"),
    path(f"{_ONE}comment/", views.comment, name="comment"),
    path(f"{_ONE}assign/", views.assign, name="assign"),
    path(f"{_ONE}refer/", views.refer, name="refer"),
    path(f"{_ONE}take-back/", views.take_back, name="take_back"),
    path(f"{_ONE}withdraw/", views.withdraw, name="withdraw"),
]
