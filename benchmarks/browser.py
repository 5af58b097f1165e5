"""A client of the console: it keeps cookies and submits forms, but loads no assets or scripts."""

from html.parser import HTMLParser
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urljoin, urlsplit

from benchmarks.service import Answer, Client, Service

PASSWORD = "a long walk by the harbour"


class Browser(Client):
    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.cookies = SimpleCookie()

    @classmethod
    def of_first_owner(cls, service: Service) -> "Browser":
        browser = cls(service.url)
        browser.submit(service.owner_link, username="ana", password1=PASSWORD, password2=PASSWORD)
        return browser

    def open(self, address: str) -> Answer:
        return self._keeping_cookies(self.send("GET", _local(address)))

    def submit(self, address: str, **fields: str) -> Answer:
        """Open a page and send its form, which must be accepted."""
        answer = self.post_form(address, **fields)
        if answer.status != 302:
            raise RuntimeError(f"the form was answered with status {answer.status}")
        return answer

    def post_form(self, address: str, **fields: str) -> Answer:
        self.open(address)
        form = urlencode(fields | {"csrfmiddlewaretoken": self.cookies["csrftoken"].value})
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        return self._keeping_cookies(self.send("POST", _local(address), form.encode(), headers))

    def _keeping_cookies(self, answer: Answer) -> Answer:
        for cookie in answer.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        pairs = (f"{name}={cookie.coded_value}" for name, cookie in self.cookies.items())
        self.headers["Cookie"] = "; ".join(pairs)
        return answer


class Links(HTMLParser):
    """Where a page leads, within the same site."""

    def __init__(self, address: str, page: Answer) -> None:
        super().__init__()
        self.address = address
        self.found = [_local(moved)] if (moved := page.headers["Location"]) else []
        if page.headers.get_content_type() == "text/html":
            self.feed(page.body.decode())

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            is_link = name == "hx-get" or (tag, name) == ("a", "href")
            if is_link and value and not urlsplit(value).scheme:
                self.found.append(_local(urljoin(self.address, value)))


def _local(address: str) -> str:
    return urlsplit(address)._replace(scheme="", netloc="", fragment="").geturl()
