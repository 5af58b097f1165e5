from django.urls import URLPattern, URLResolver, include, path

from console.pages import (
    accounts,
    bulk,
    guilds,
    home,
    links,
    member_actions,
    members,
    memory,
    memory_actions,
    memory_list,
)

one_memory = [
    path("", memory.compact, name="memory"),
    path("timeline/", memory.timeline, name="memory_timeline"),
    path("evidence/", memory.evidence, name="memory_evidence"),
    path("correct/", memory_actions.correct, name="correct_memory"),
    path("adjust/", memory_actions.adjust, name="adjust_memory"),
    path("forget/", memory_actions.forget, name="forget_memory"),
    path("unhide/", memory_actions.unhide, name="unhide_memory"),
    path("close/", memory_actions.close, name="close_memory"),
    path("reopen/", memory_actions.reopen, name="reopen_memory"),
]

one_member = [
    path("", members.one, name="member"),
    path("pause/", member_actions.pause, {"paused": True}, name="pause_member"),
    path("resume/", member_actions.pause, {"paused": False}, name="resume_member"),
    path("link/", member_actions.link, name="member_link"),
    path("relationship/", member_actions.relationship, name="relationship"),
    path("erase/", member_actions.erase, name="erase_member"),
]

one_guild: list[URLPattern | URLResolver] = [
    path("", home.home, name="home"),
    path("continuity/<slug:failure>/", home.cases, name="continuity"),
    path("erase/", guilds.erase, name="erase_guild"),
    path("memories/", memory_list.browse, name="memories"),
    path("memories/add/", memory_actions.add, name="add_memory"),
    path("memories/bulk/", bulk.apply, name="bulk_memories"),
    path("memories/<uuid:memory_id>/", include(one_memory)),
    path("members/", members.browse, name="members"),
    path("members/pick/", members.pick, name="pick_member"),
    path("members/<int:member_id>/", include(one_member)),
]

urlpatterns = [
    path("", guilds.start, name="start"),
    path("sign-in/", accounts.sign_in, name="sign_in"),
    path("sign-out/", accounts.sign_out, name="sign_out"),
    path("account/", accounts.account, name="account"),
    path("link/<str:token>/", links.follow, name="link"),
    path("guilds/", guilds.choose, name="guilds"),
    path("guilds/demo/", guilds.load_demo, name="load_demo"),
    path("g/<int:guild_id>/", include(one_guild)),
    path("me/", include("console.pages.own.urls")),
    path("", include("console.pages.oversight.urls")),
]
