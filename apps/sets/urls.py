from django.urls import path

from apps.sets.views import page

app_name = "sets"
urlpatterns = [
    path("sets/<int:set_id>/", page.page, name="page"),
]
