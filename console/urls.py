from django.urls import include, path, re_path

from console.api import routes
from console.mcp import views as mcp
from console.mem0 import routes as mem0
from console.runtime import health

urlpatterns = [
    *health.urlpatterns,
    path("", mem0.urls()),  # first, since its paths lie under both api/v1/ and v1/
    re_path("^mcp/?$", mcp.serve, name="mcp"),
    path("api/v1/", routes.urls()),
    path("v1/", include("console.proxy.urls")),
    path("", include("console.pages.settings.transfer")),
    path("", include("console.pages.urls")),
]

handler400 = "console.pages.errors.bad_request"
handler403 = "console.pages.errors.forbidden"
handler404 = "console.pages.errors.not_found"
handler500 = "console.pages.errors.server_error"
