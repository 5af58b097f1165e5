from django.urls import include, path

from console.pages import accounts, guilds, home, links, members, memory

in_guild = [
    path("", home.home, name="home"),
    path("erase/", guilds.erase, name="erase_guild"),
    path("memories/<uuid:memory_id>/", memory.compact, name="memory"),
    path("members/pick/", members.pick, name="pick_member"),
    path("members/<int:member_id>/", members.one, name="member"),
]

urlpatterns = [
    path("", guilds.start, name="start"),
    path("sign-in/", accounts.sign_in, name="sign_in"),
    path("sign-out/", accounts.sign_out, name="sign_out"),
    path("account/", accounts.account, name="account"),
    path("link/<str:token>/", links.follow, name="link"),
    path("guilds/", guilds.choose, name="guilds"),
    path("guilds/demo/", guilds.load_demo, name="load_demo"),
    path("g/<int:guild_id>/", include(in_guild)),
    path("", include("console.pages.urls_oversight")),
]
