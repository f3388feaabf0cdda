"""The OpenAPI document. Its schemas come from the types that the API reads and answers."""

from typing import Any

import msgspec

from tokengrid.api import options
from tokengrid.api.answers import Refusal
from tokengrid.api.settings import MAX_FILES
from tokengrid.result import Failure, Result
from tokengrid.version import VERSION

Json = dict[str, Any]

_REFUSALS = {
    400: "No file, a malformed form, an unknown parameter or a wrong value.",
    401: "The key is missing or not known.",
    403: "The call came from a web page of another origin.",
    408: "The upload stalled.",
    413: "Too many bytes or files.",
    415: "The body is compressed.",
    503: "A queue is full, or the model server does not answer. Send the same call again.",
}
_REFERENCE = "#/components/schemas/{name}"
_RETRY_AFTER = {"description": "Seconds to wait.", "schema": {"type": "integer"}}
_BYTES = {"type": "string", "format": "binary"}
_KEYS = {
    "key": {"type": "apiKey", "in": "header", "name": "X-Api-Key"},
    "bearer": {"type": "http", "scheme": "bearer"},
}


def openapi(needs_key: bool) -> Json:
    """All the paths that a program calls."""
    (*outcomes, refusal), schemas = msgspec.json.schema_components(
        [Result, Failure, Refusal], ref_template=_REFERENCE
    )
    refused = {str(status): _response(why, refusal) for status, why in _REFUSALS.items()}
    refused["503"]["headers"] = {"Retry-After": _RETRY_AFTER}
    results = {"type": "array", "items": {"oneOf": outcomes}}
    schemas["Answer"] = _object_with("results", results)
    extract = _extract({"$ref": _REFERENCE.format(name="Answer")}, refused)
    components: Json = {"schemas": schemas}
    if needs_key:
        extract["security"] = [{name: []} for name in _KEYS]
        components["securitySchemes"] = _KEYS
    yes = {"200": _response("Yes.", {"type": "object"}), "403": refused["403"]}
    ready = yes | {"503": refused["503"]}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Tokengrid", "version": VERSION, "summary": "Invoice extraction"},
        "paths": {
            "/v1/extract": {"post": extract},
            "/healthz": {"get": _operation("health", "Whether the process is alive", yes)},
            "/readyz": {"get": _operation("readiness", "Whether the model answers", ready)},
        },
        "components": components,
    }


def _extract(answer: Json, refused: Json) -> Json:
    files = {"type": "array", "items": _BYTES, "minItems": 1, "maxItems": MAX_FILES}
    responses = {"200": _response("An outcome for each invoice, in order.", answer), **refused}
    return _operation("extract", "Read invoices from files", responses) | {
        "description": (
            "Takes PDFs, images, e-invoices, ZIP archives, e-mails and OCR output. A file that "
            "cannot be read gives an entry with `error` beside the results of the others. "
            "The parameters may also be fields of the form."
        ),
        "parameters": [
            {"name": name, "in": "query", "description": schema["description"], "schema": schema}
            for name, schema in options.SCHEMAS.items()
        ],
        "requestBody": {
            "required": True,
            "content": {
                "multipart/form-data": {"schema": _object_with("file", files)},
                "application/octet-stream": {"schema": _BYTES | {"minLength": 1}},
            },
        },
    }


def _object_with(name: str, schema: Json) -> Json:
    return {"type": "object", "required": [name], "properties": {name: schema}}


def _operation(name: str, summary: str, responses: Json) -> Json:
    return {"operationId": name, "summary": summary, "responses": responses}


def _response(description: str, schema: Json) -> Json:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
