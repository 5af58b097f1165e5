import json, os
from urllib.request import Request, urlopen

URL = os.getenv("CONFIDANTE_URL", "http://127.0.0.1:8000") + "/api/v1"
AUTH = {"Authorization": "Bearer " + os.environ["CONFIDANTE_KEY"]}
SCOPE = {"guild": "home", "user": "sam", "persona": "pip", "room": {"id": "dm-sam", "kind": "dm"}}


def post(path: str, **body: object) -> dict:
    return json.load(urlopen(Request(URL + path, json.dumps(SCOPE | body).encode(), AUTH)))


post("/messages", messages=[{"id": "1", "role": "user", "text": "I have a dog named Fleur"}])
post("/process")
print(post("/recall", text="What is my dog called?")["context"])
