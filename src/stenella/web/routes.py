"""The page's requests. Recordings are named by their `file_id`, never by a path."""

import json
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from stenella.errors import StenellaError
from stenella.features import Settings
from stenella.formats.verdicts import ENCOUNTER
from stenella.scanning.locator import MovedError
from stenella.web import responses
from stenella.web.excerpts import PictureRequest, SoundRequest, to_jpeg, to_wav
from stenella.web.guard import Guard
from stenella.web.search import SimilarRequest
from stenella.web.state import RescannedError, ServerState
from stenella.writing import to_json

# Named here, since some Windows registries call JavaScript plain text.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_STATUS = {MovedError.code: 404, RescannedError.code: 409}  # any other error is 400


class _Nothing(Settings):
    pass


class _Number(Settings):
    number: int


class _InScope(Settings):
    """`scope` names the random sample that is meant. An encounter has its own."""

    scope: str | None = None


class _Subject(_InScope):
    subject: Literal["encounter", "sample"]


class _Verdict(_Subject, _Number):
    verdict: Literal["accepted", "confirmed", "rejected"]
    species: list[Annotated[str, Field(max_length=200)]] = Field([], max_length=20)


class _Precision(_InScope):
    precision: float = Field(gt=0, le=1)


class _Folder(Settings):
    folder: str = Field(min_length=1, pattern=r"^[^\x00]*$")


def make_app(state: ServerState) -> Starlette:
    routes = [
        Route(f"/api/{name}", partial(_answer, state, record, work), methods=[method])
        for name, (method, record, work) in _REQUESTS.items()
    ]
    for file in files("stenella.web").joinpath("page").iterdir():
        if media_type := _MEDIA_TYPES.get(Path(file.name).suffix):
            path = "/" + file.name.removesuffix("index.html")
            routes.append(Route(path, partial(_static_file, file.read_bytes(), media_type)))
    return Starlette(routes=routes, middleware=[Middleware(Guard)])


async def _static_file(content: bytes, media_type: str, _: Request) -> Response:
    return Response(content, media_type=media_type)


async def _answer(
    state: ServerState, record: type[Settings], work: Callable[..., Any], request: Request
) -> Response:
    """Check the arguments, do the work in a thread, and answer with its result or its error."""
    query = dict(request.query_params)
    scan_id = query.pop("scan_id", "")
    try:
        given = json.loads(await request.body()) if request.method == "POST" else query
        arguments = record.model_validate(given)
    except ValueError as error:
        return _json({"code": "bad_request", "message": _first_problem(error)}, 400)
    try:
        answer = await run_in_threadpool(work, state, scan_id, arguments)
    except (StenellaError, OSError) as error:
        problem = responses.error(error)
        return _json(problem, _STATUS.get(problem["code"], 400))
    return answer if isinstance(answer, Response) else _json(answer)


def _json(record: object, status: int = 200) -> Response:
    return Response(to_json(record), status, media_type="application/json")


def _first_problem(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return "The request is not JSON"
    first = error.errors()[0]
    return ": ".join(map(str, [*first["loc"][:1], first["msg"]]))


def _scan(state: ServerState, _: str, __: _Nothing) -> responses.Record:
    scan_id, session = state.latest()
    return responses.overview(session) | {"scan_id": scan_id}


def _encounter(state: ServerState, scan_id: str, asked: _Number) -> responses.Record:
    return responses.encounter(state.session(scan_id), asked.number)


def _sample(state: ServerState, scan_id: str, asked: _InScope) -> responses.Record:
    session = state.session(scan_id)
    return responses.sample(session, session.scope(asked.scope))


def _accuracy(state: ServerState, scan_id: str, asked: _InScope) -> responses.Record:
    session = state.session(scan_id)
    return responses.accuracy(session, session.scope(asked.scope))


def _precision(state: ServerState, scan_id: str, asked: _Precision) -> responses.Record:
    state.session(scan_id).store.change_settings(precision=asked.precision)
    return _accuracy(state, scan_id, asked)


def _picture(state: ServerState, scan_id: str, asked: PictureRequest) -> Response:
    recording = state.session(scan_id).locator.open(asked.file_id)
    return Response(to_jpeg(recording, asked), media_type="image/jpeg")


def _sound(state: ServerState, scan_id: str, asked: SoundRequest) -> Response:
    recording = state.session(scan_id).locator.open(asked.file_id)
    return Response(to_wav(recording, asked), media_type="audio/wav")


def _similar(state: ServerState, scan_id: str, asked: SimilarRequest) -> responses.Record:
    return state.search(scan_id).similar(asked)


def _verdict(state: ServerState, scan_id: str, asked: _Verdict) -> responses.Record:
    """The answer has the `verdicts` of all encounters if this one may have changed others."""
    session, verdicts = state.session(scan_id), None
    if asked.subject == ENCOUNTER:
        species = session.judge_encounter(asked.number, asked.verdict, asked.species)
        state.publisher.notify()
        if session.reaches_other_scopes(asked.number, species):
            verdicts = responses.encounter_verdicts(session)
    else:
        species = session.judge_sampled(
            asked.number, asked.verdict, asked.species, scope=asked.scope
        )
    return {"species": species, "verdicts": verdicts, "tables_problem": state.publisher.problem}


def _undo(state: ServerState, scan_id: str, asked: _Subject) -> responses.Record:
    session = state.session(scan_id)
    undone = session.undo(asked.subject, scope=asked.scope)
    state.publisher.notify()
    if asked.subject == ENCOUNTER:
        verdicts = responses.encounter_verdicts(session)
    else:
        verdicts = responses.sample_verdicts(session, session.scope(asked.scope))
    return {"undone": undone, "verdicts": verdicts}


def _recordings(state: ServerState, scan_id: str, asked: _Folder) -> responses.Record:
    locator = state.session(scan_id).locator
    found = locator.look_in(Path(asked.folder.strip().strip('"')).expanduser())
    state.close_search()
    return {"found": found, "of": len(set(locator.fingerprints.values()))}


_REQUESTS: dict[str, tuple[str, type[Settings], Callable[..., Any]]] = {
    "scan": ("GET", _Nothing, _scan),
    "encounter": ("GET", _Number, _encounter),
    "sample": ("GET", _InScope, _sample),
    "accuracy": ("GET", _InScope, _accuracy),
    "picture": ("GET", PictureRequest, _picture),
    "sound": ("GET", SoundRequest, _sound),
    "similar": ("GET", SimilarRequest, _similar),
    "verdict": ("POST", _Verdict, _verdict),
    "undo": ("POST", _Subject, _undo),
    "precision": ("POST", _Precision, _precision),
    "recordings": ("POST", _Folder, _recordings),
}
