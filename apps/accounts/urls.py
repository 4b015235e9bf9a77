from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path

from apps.accounts import sign_in, views

app_name = "accounts"
urlpatterns = [
    path("", views.account, name="account"),
    path("login/", sign_in.SignIn.as_view(), name="login"),
    path("logout/", login_not_required(LogoutView.as_view()), name="logout"),
    path("details/", views.own_details, name="details"),
    path("password/", views.change_password, name="password"),
    path("forgotten/", sign_in.forgotten_password, name="forgotten"),
    path("reset/<uidb64>/<token>/", sign_in.ChoosePassword.as_view(), name="reset"),
    path("sso/", sign_in.start_sso, name="sso"),
    path("sso/done/", sign_in.finish_sso, name="sso_done"),
    path("join/<slug:secret>/", sign_in.join, name="join"),
    path("people/", views.people, name="people"),
    path("people/<int:person_id>/", views.person, name="person"),
    path("people/<int:person_id>/details/", views.person_details, name="person_details"),
    path("people/<int:person_id>/reset/", views.reset_link, name="reset_link"),
    path("invitations/<int:invitation_id>/cancel/", views.cancel_invitation, name="cancel_invitation"),
    path("tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke_token"),
]
