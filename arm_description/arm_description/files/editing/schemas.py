"""JSON Schemas, with which an editor completes and checks our files."""

from typing import Annotated, Any

from pydantic import BaseModel, WithJsonSchema
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

# An editor's YAML gives `1` and `on` a type by their looks. Here they are names like any other.
Name = Annotated[str, WithJsonSchema({"type": ["string", "number", "boolean"]})]
Level = Annotated[bool, WithJsonSchema({"enum": ["on", "off", True, False, 1, 0]})]


class _ForEditors(GenerateJsonSchema):
    """Leaves out what only clutters an editor's hints: titles of keys, and null alternatives."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        if schema.get("default") is None:
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)


def schema_of(file: type[BaseModel]) -> dict[str, Any]:
    schema = file.model_json_schema(schema_generator=_ForEditors)
    return {"$schema": _ForEditors.schema_dialect, **schema}
