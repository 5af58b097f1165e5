"""An OpenID Connect provider and Discord, both on loopback."""

import re
import threading
from contextlib import contextmanager
from urllib.parse import urlencode

import flask
import oidc_provider_mock
import requests
from werkzeug.serving import WSGIRequestHandler, make_server


class _Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


@contextmanager
def _serving(app):
    with make_server("127.0.0.1", 0, app, threaded=True, request_handler=_Quiet) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://localhost:{server.server_port}"
        server.shutdown()


def openid_provider():
    """Another project's implementation, which signs in whichever `sub` is posted to it."""
    app = oidc_provider_mock.app()
    app.add_url_rule("/favicon.ico", "favicon", lambda: "")

    @app.after_request
    def stay_local(response):
        """Its pages link to a stylesheet on the internet."""
        response.data = re.sub(rb"<link[^>]*>", b"", response.data)
        return response

    return _serving(app)


def discord():
    """The three routes of Discord's OAuth2 flow. Code and token are just the user's id."""
    app, request = flask.Flask("discord"), flask.request

    @app.post("/authorize")
    def authorize():
        assert request.args["scope"] == "identify"
        answer = (
            {"code": request.form["sub"]} if "sub" in request.form else {"error": "access_denied"}
        )
        query = urlencode(answer | {"state": request.args["state"]})
        return flask.redirect(f"{request.args['redirect_uri']}?{query}")

    @app.post("/token")
    def token():
        if request.form["client_secret"] != "secret":
            return {"error": "invalid_client"}, 401
        return {"access_token": request.form["code"], "token_type": "Bearer", "expires_in": 604800}

    @app.get("/me")
    def me():
        return {"id": request.authorization.token, "username": "sam_on_discord"}

    return _serving(app)


def through(visitor, leaving, **answer):
    """Follows the page that leads to a provider, answers there, and comes back."""
    address = leaving["Refresh"].partition("url=")[2]
    assert address.startswith("http://localhost:")
    back = requests.post(address, data=answer, allow_redirects=False, timeout=10)
    return visitor.get(back.headers["Location"], follow=True)
