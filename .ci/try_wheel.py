"""Build the wheel, install it alone, and use what it serves from outside the checkout."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from urllib.request import Request, urlopen

ROOT = Path(__file__).resolve().parents[1]
SCOPE = {"guild": "g", "user": "sam", "persona": "pip", "room": {"id": "dm", "kind": "dm"}}


def install(folder: Path) -> Path:
    subprocess.run([sys.executable, "-m", "build", "-qw", "-o", folder, ROOT], check=True)
    venv.create(folder / "venv", with_pip=True)
    [wheel] = folder.glob("*.whl")
    subprocess.run([folder / "venv/bin/pip", "install", "--quiet", wheel], check=True)
    return folder / "venv/bin/confidante"


def use(url: str, link: str, key: str) -> None:
    def post(path: str, **body: object) -> dict:
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        request = Request(f"{url}/api/v1{path}", json.dumps(SCOPE | body).encode(), headers)
        return json.load(urlopen(request))

    for page in (link, f"{url}/api/v1/docs"):
        assets = re.findall(r'"(/static/[^"#]+)', urlopen(page).read().decode())
        assert assets, f"{page} names no static file"
        for asset in assets:
            assert urlopen(url + asset).read(), f"{asset} is empty"
    post("/messages", messages=[{"id": "1", "role": "user", "text": "I live in Leeds"}])
    post("/process")
    assert "Lives in Leeds" in post("/recall", text="Where do I live?")["context"]


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        confidante = install(Path(folder))
        os.chdir(folder)
        serve = [confidante, "serve", "--port", str(port)]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
            try:
                link = next(line for line in server.stdout or () if "/link/" in line).split()[-1]
                createkey = [confidante, "createkey", "--name", "trial", "--role", "bot"]
                key = subprocess.check_output(createkey, text=True).strip()
                use(f"http://127.0.0.1:{port}", link, key)
                subprocess.run([confidante, "demo"], check=True)
                subprocess.run([confidante, "verify"], check=True)
            finally:
                server.send_signal(signal.SIGINT)
    print("The wheel works.")


if __name__ == "__main__":
    main()
