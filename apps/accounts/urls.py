from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from apps.accounts import views
from apps.accounts.forms import SignInForm

app_name = "accounts"
urlpatterns = [
    path("", views.account, name="account"),
    path("login/", LoginView.as_view(template_name="accounts/login.html", form_class=SignInForm), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("password/", views.change_password, name="password"),
    path("join/<slug:secret>/", views.join, name="join"),
    path("people/", views.people, name="people"),
    path("people/<int:person_id>/", views.person, name="person"),
    path("invitations/<int:invitation_id>/cancel/", views.cancel_invitation, name="cancel_invitation"),
    path("tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke_token"),
]
