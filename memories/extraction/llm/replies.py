"""The shape that the model is asked for, and a tolerant reading of what it gives."""

from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, ValidationError, model_validator

from memories.backends.llm import ModelError
from memories.inputs import Label, Statement
from memories.vocabulary import SHARED_HISTORY, Kind

KINDS = sorted(kind.value for kind in {Kind.FACT, Kind.CONTEXT, Kind.LESSON, *SHARED_HISTORY})
ENTITY_TYPES = ["person", "pet", "place", "thing"]
MOST_MEMORIES, MOST_ENTITIES = 50, 4
CHARACTERS_A_MEMORY = 30

Sensitivity = Literal["ordinary", "sensitive", "secret"]
Relation = Literal["new", "repeats", "refines", "ends", "corrects", "may_end"]
Clamped = Annotated[float, AfterValidator(lambda share: max(0.0, min(1.0, share)))]


def _strict(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


STRING, NUMBER, FLAG = {"type": "string"}, {"type": "number"}, {"type": "boolean"}
ENTITY = _strict(name=STRING, type={**STRING, "enum": ENTITY_TYPES}, relation=STRING, of=STRING)
MEMORY = _strict(
    message={"type": "integer"},
    quote=STRING,
    kind={**STRING, "enum": KINDS},
    text=STRING,
    slot=STRING,
    value=STRING,
    entities={"type": "array", "items": ENTITY, "maxItems": MOST_ENTITIES},
    importance=NUMBER,
    confidence=NUMBER,
    inferred=FLAG,
    sensitivity={**STRING, "enum": get_args(Sensitivity)},
    known={"type": "integer"},
    relation={**STRING, "enum": get_args(Relation)},
    closes=FLAG,
)
TRIAGE_SCHEMA = _strict(junk={"type": "array", "items": {"type": "integer"}})


def extraction_schema(characters: int) -> dict[str, Any]:
    """Bounded by the length of what was said, since a small model never ends an open list."""
    most = min(MOST_MEMORIES, 2 + characters // CHARACTERS_A_MEMORY)
    return _strict(memories={"type": "array", "items": MEMORY, "maxItems": most})


class Lenient(BaseModel):
    @model_validator(mode="wrap")
    @classmethod
    def forget_what_does_not_fit(cls, given: Any, validate: Any) -> Any:
        """An optional field of the wrong type takes its default; a required one still fails."""
        try:
            return validate(given)
        except ValidationError as error:
            if not isinstance(given, dict):
                raise
            unfit = {fault["loc"][0] for fault in error.errors() if fault["loc"]}
            return validate({name: value for name, value in given.items() if name not in unfit})


class NamedEntity(Lenient):
    name: Label
    type: Literal["person", "pet", "place", "thing"] = "thing"
    relation: Label = ""
    of: Label = ""


class Claim(Lenient):
    quote: Statement
    text: Statement
    kind: Label = Kind.FACT
    message: int = 0
    slot: Label = ""
    value: Label = ""
    entities: list[NamedEntity] = []
    importance: Clamped = 0.5
    confidence: Clamped = 0.7
    inferred: bool = False
    sensitivity: Sensitivity = "ordinary"
    known: int = 0
    relation: Relation = "new"
    closes: bool = False


def claims_in(reply: Any) -> list[Claim | None]:
    """None stands for an entry that could not be read."""
    if isinstance(reply, dict):
        reply = [reply] if "quote" in reply else reply.get("memories")
    if not isinstance(reply, list):
        raise ModelError("The model's reply had no list of memories.")
    return [_claim(entry) for entry in reply[:MOST_MEMORIES]]


def _claim(entry: Any) -> Claim | None:
    try:
        return Claim.model_validate(entry)
    except ValidationError:
        return None
