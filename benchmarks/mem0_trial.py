"""mem0's side of the recall benchmark. It runs in mem0's own environment, and prints JSON."""

import json
import os
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import uuid4

from benchmarks import locomo

EMBEDDER, DIMENSIONS = "Xenova/all-MiniLM-L6-v2", 384


def connect(postgres: str, folder: str) -> Any:
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=folder)
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from mem0 import Memory

    TextEmbedding.add_custom_model(
        EMBEDDER,
        PoolingType.MEAN,
        normalization=True,
        sources=ModelSource(hf=EMBEDDER),
        dim=DIMENSIONS,
    )
    table = {"collection_name": f"trial_{uuid4().hex}", "embedding_model_dims": DIMENSIONS}
    return Memory.from_config(
        {
            "vector_store": {
                "provider": "pgvector",
                "config": {"connection_string": postgres, **table},
            },
            "embedder": {"provider": "fastembed", "config": {"model": EMBEDDER}},
            "llm": {"provider": "openai", "config": {"api_key": "never called"}},
            "history_db_path": f"{folder}/history.db",
        }
    )


def run(memory: Any, conversations: list[locomo.Conversation]) -> locomo.Trial:
    trial, turn_of = locomo.Trial(), {}
    memory.add("Loading the models is not timed.", user_id="warm-up", infer=False)
    memory.search("Is it?", filters={"user_id": "warm-up"})
    for conversation in conversations:
        # It has no field for the speaker that search reads, so the name goes in the text.
        turns = [
            {"role": "user", "content": conversation.with_speaker(message)}
            for message in conversation.messages
        ]
        started = time.perf_counter()
        added = memory.add(turns, user_id=conversation.name, infer=False)["results"]
        trial.write_seconds += time.perf_counter() - started
        for stored, message in zip(added, conversation.messages, strict=True):
            turn_of[stored["id"]] = message["id"]
    for conversation in conversations:
        for question in conversation.questions:
            started = time.perf_counter()
            found = memory.search(question.text, filters={"user_id": conversation.name})
            trial.recall_seconds.append(time.perf_counter() - started)
            trial.found.append([turn_of[hit["id"]] for hit in found["results"]])
    return trial


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        mem0 = connect(sys.argv[2], scratch)
        result = run(mem0, locomo.read(Path(sys.argv[1])))
        mem0.vector_store.delete_col()
    print(json.dumps(asdict(result)))
