"""A fake of GitHub. What it takes and gives is checked against GitHub's published schemas, in the
form of the models that githubkit generates from them.
"""

import base64
import io
import json
import re
import zipfile

from githubkit_schemas.latest import models
from pydantic import TypeAdapter


def valid(model, **fields):
    """The smallest document that the schema allows, with these fields."""
    schema = (kind := getattr(models, model)).model_json_schema()
    document = _smallest(schema, schema.get("$defs", {}), fields)
    kind.model_validate(document)
    return document


def _smallest(schema, definitions, given=None):
    if "$ref" in schema:
        return _smallest(definitions[schema["$ref"].rpartition("/")[2]], definitions, given)
    if options := [each for each in schema.get("anyOf", ()) if each.get("const") != "<UNSET>"]:
        if given is None and {"type": "null"} in options:
            return None
        return _smallest(
            next(each for each in options if "UNSET" not in str(each).upper()), definitions, given
        )
    if schema.get("type") == "object":
        names = {*schema.get("required", ()), *(given or ())}
        return {
            n: _smallest(schema["properties"][n], definitions, (given or {}).get(n)) for n in names
        }
    if schema.get("type") == "array":
        return [_smallest(schema["items"], definitions, each) for each in given or ()]
    if given is not None or "const" in schema or "enum" in schema:
        return given if given is not None else schema.get("const", schema.get("enum", [0])[0])
    text = "2027-01-01T00:00:00Z" if schema.get("format") == "date-time" else "x"
    return {"string": text, "boolean": False, "null": None}.get(schema.get("type"), 1)


def archive(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as zipped:
        for name, content in files.items():
            zipped.writestr(f"owner-project-0000000/{name}", content)
    return data.getvalue()


class GitHub:
    def __init__(self, sources=None, may_write=True):
        """`sources` has the files of each `owner/project/commit`."""
        self.sources, self.may_write = sources or {}, may_write
        self.runs, self.tokens = [], set()

    def __call__(self, method, path, headers, body):
        path, sent = path.partition("?")[0], json.loads(body or "{}")
        self.tokens.add(headers.get("Authorization"))
        if path.endswith("/access_tokens"):
            return 201, valid(
                "InstallationToken", token="installation-token", expires_at="2099-01-01T00:00:00Z"
            )
        if path == "/search/code":
            names = [key.rpartition("/")[0] for key in self.sources]
            items = [{"path": "pom.xml", "repository": {"full_name": name}} for name in names]
            return 200, valid("SearchCodeGetResponse200", items=items)
        repository, what, rest = re.fullmatch(r"/repos/([^/]+/[^/]+)/([^/]+)/?(.*)", path).groups()
        if what == "contents":
            content = base64.encodebytes(self.sources[f"{repository}/HEAD"][rest].encode())
            return 200, valid("ContentFile", content=content.decode())
        if what == "zipball":
            return 200, archive(self.sources[f"{repository}/{rest}"])
        if what == "compare":
            return 200, valid("CommitComparison", merge_base_commit={"sha": "a" * 40})
        if not self.may_write:
            return 403, valid("BasicError", message="Resource not accessible by integration")
        if method == "POST":
            models.ReposOwnerRepoCheckRunsPostBodyOneof1.model_validate(sent)
            self.runs.append(sent | {"annotations": []})
        else:
            update = (
                models.ReposOwnerRepoCheckRunsCheckRunIdPatchBodyAnyof0
                | models.ReposOwnerRepoCheckRunsCheckRunIdPatchBodyAnyof1
            )
            TypeAdapter(update).validate_python(sent)
            run = self.runs[int(rest) - 1]
            run |= sent | {"annotations": run["annotations"] + sent["output"]["annotations"]}
        return 200, valid("CheckRun", id=len(self.runs))
