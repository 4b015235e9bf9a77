from django.urls import path

from apps.workbench.pages.explain import views

app_name = "explain"
urlpatterns = [path("tables/<slug:table_id>/about/", views.table, name="table")]
