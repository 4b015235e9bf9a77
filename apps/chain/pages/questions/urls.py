from django.urls import path

from apps.chain.pages.questions import views

app_name = "questions"
_QUESTIONS = "tables/<slug:table_id>/questions/"
_QUESTION = f"{_QUESTIONS}<slug:question_id>/"
urlpatterns = [
    path(_QUESTIONS, views.questions_page, name="memo"),
    path(f"{_QUESTIONS}readings/", views.option_totals, name="readings"),
    path(f"{_QUESTIONS}raise/", views.raise_by_hand, name="raise"),
    path(f"{_QUESTION}answer/", views.answer, name="answer"),
    path(f"{_QUESTION}ask-again/", views.ask_again, name="ask_again"),
    path(f"{_QUESTION}comment/", views.comment, name="comment"),
    path(f"{_QUESTION}assign/", views.assign, name="assign"),
    path(f"{_QUESTION}refer/", views.refer, name="refer"),
    path(f"{_QUESTION}take-back/", views.take_back, name="take_back"),
    path(f"{_QUESTION}withdraw/", views.withdraw, name="withdraw"),
]
