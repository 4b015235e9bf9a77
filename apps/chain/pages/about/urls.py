from django.urls import path

from apps.chain.pages.about import views

app_name = "about"
urlpatterns = [path("tables/<slug:table_id>/about/", views.table, name="table")]
