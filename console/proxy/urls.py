from django.urls import path, re_path

from console.proxy import views

app_name = "proxy"
urlpatterns = [
    path("chat/completions", views.complete_chat, name="chat"),
    path("responses", views.create_response, name="responses"),
    path("models", views.list_models, name="models"),
    path("models/<path:model>", views.get_model, name="model"),
    re_path("", views.no_such_route),
]
