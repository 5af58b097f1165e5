from confidante_client import Confidante

memory = Confidante()  # reads CONFIDANTE_KEY, and CONFIDANTE_URL if it is set
sam = memory.chat(guild="home", user="sam", persona="pip", room={"id": "dm-sam", "kind": "dm"})

sam.record("I have a dog named Fleur")
sam.process()
print(sam.recall("What is my dog called?").context)
