from django.urls import path

from apps.chain.pages.sources import browse, connections, destroying, next_delivery, uploads, views

app_name = "sources"
urlpatterns = [
    path("sources/", connections.overview, name="list"),
    path("sources/add/", uploads.add, name="add"),
    path("sources/add/columns/", views.scaffold, name="scaffold"),
    path("sources/uploads/<uuid:delivery_id>/", uploads.preview, name="preview"),
    path("sources/uploads/<uuid:delivery_id>/<int:position>/", uploads.preview, name="preview"),
    path("sources/uploads/<uuid:delivery_id>/discard/", uploads.discard, name="discard"),
    path("sources/uploads/<uuid:delivery_id>/effect/", next_delivery.effect, name="effect"),
    path("sources/connections/new/", connections.edit, name="connection"),
    path("sources/connections/<int:connection_id>/", connections.edit, name="connection"),
    path("sources/connections/<int:connection_id>/people/", connections.limit, name="limit"),
    path("sources/connections/<int:connection_id>/test/", connections.check, name="check"),
    path("sources/connections/<int:connection_id>/remove/", connections.remove, name="remove"),
    path("sources/connections/<int:connection_id>/tables/", browse.browse, name="browse"),
    path("tables/<slug:table_id>/source/", views.source, name="table"),
    path("tables/<slug:table_id>/source/new/", uploads.add, name="replace"),
    path("tables/<slug:table_id>/source/new/<int:connection_id>/", browse.browse, name="pick"),
    path("tables/<slug:table_id>/source/reread/", views.reread, name="reread"),
    path("tables/<slug:table_id>/source/columns/", views.added_columns, name="added_columns"),
    path("tables/<slug:table_id>/source/take-back/<int:number>/", next_delivery.take_back, name="take_back"),
    path("tables/<slug:table_id>/source/profile-again/", views.profile_again, name="profile_again"),
    path("tables/<slug:table_id>/source/destroy/", destroying.destroy, name="destroy"),
    path("tables/<slug:table_id>/source/schedule/", views.schedule, name="schedule"),
]
