from django.urls import include, path

from console.api import routes
from console.runtime import health

urlpatterns = [
    *health.urlpatterns,
    path("api/v1/", routes.urls()),
    path("v1/", include("console.proxy.urls")),
    path("", include("console.pages.settings.transfer")),
    path("", include("console.pages.urls")),
]

handler400 = "console.pages.errors.bad_request"
handler403 = "console.pages.errors.forbidden"
handler404 = "console.pages.errors.not_found"
handler500 = "console.pages.errors.server_error"
