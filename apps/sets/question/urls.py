from django.urls import path

from apps.sets.question import views

_QUESTION = "sets/<int:set_id>/question/"
urlpatterns = [
    path(_QUESTION, views.ask, name="ask"),
    path(f"{_QUESTION}<int:set_question_id>/remove/", views.remove, name="remove_question"),
    path(f"{_QUESTION}<int:set_question_id>/grid/", views.grid, name="grid"),
    path("sets/<int:set_id>/tables/<slug:table_id>/", views.table, name="table"),
    path("sets/<int:set_id>/open-questions/", views.open_questions, name="open_questions"),
    path("tables/<slug:table_id>/questions/<slug:question_id>/in-its-set/", views.ruling, name="ruling"),
]
