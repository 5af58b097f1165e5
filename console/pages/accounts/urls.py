"""Names that start with `account_`, `mfa_` or a provider's are those that allauth looks up."""

from django.urls import include, path
from django.views.generic import RedirectView

from console.pages.accounts import everyone, members, own, providers, signing_in

signing_in_and_out = [
    path("sign-in/", signing_in.sign_in, name="account_login"),
    path("sign-in/code/", signing_in.enter_code, name="mfa_authenticate"),
    path("sign-in/provider/", providers.sign_in_staff, name="provider_sign_in"),
    path(
        "sign-in/provider/callback/",
        providers.come_back,
        {"provider_id": providers.STAFF},
        name="openid_connect_callback",
    ),
    path("sign-out/", signing_in.sign_out, name="account_logout"),
    path("me/sign-in/", members.sign_in, name="own_sign_in"),
    path(
        "me/sign-in/callback/",
        providers.come_back,
        {"provider_id": providers.MEMBERS},
        name="discord_callback",
    ),
    path("me/communities/", members.choose_guild, name="own_guilds"),
]

ones_own = [
    path("", own.account, name="account"),
    path("password/", own.change_password, name="account_change_password"),
    path("confirm/", own.confirm_password, name="account_reauthenticate"),
    path("confirm/code/", own.confirm_code, name="mfa_reauthenticate"),
    path("second-factor/", RedirectView.as_view(pattern_name="account"), name="mfa_index"),
    path("second-factor/add/", own.add_second_factor, name="mfa_activate_totp"),
    path("second-factor/remove/", own.remove_second_factor, name="mfa_deactivate_totp"),
    path("recovery-codes/", own.recovery_codes, name="mfa_view_recovery_codes"),
    path("recovery-codes/new/", own.new_recovery_codes, name="mfa_generate_recovery_codes"),
    path("provider/connect/", providers.connect, name="connect_provider"),
    path("provider/disconnect/", own.disconnect, name="socialaccount_connections"),
]

everyones = [
    path("", everyone.listing, name="accounts"),
    path("require/", everyone.require, {"required": True}, name="require_second_factor"),
    path("waive/", everyone.require, {"required": False}, name="waive_second_factor"),
    path("<int:user_id>/recover/", everyone.recover, name="recover_account"),
]

urlpatterns = [
    *signing_in_and_out,
    path("account/", include(ones_own)),
    path("accounts/", include(everyones)),
]
