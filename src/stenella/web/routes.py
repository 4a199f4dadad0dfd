"""The page's requests. Recordings are named by their place in the scan, never by a path."""

import json
from collections.abc import Callable
from dataclasses import asdict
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
from stenella.reviewing.accuracy import measure_accuracy
from stenella.scanning.locator import MovedError
from stenella.web import responses as answers
from stenella.web.excerpts import PictureRequest, SoundRequest, to_jpeg, to_wav
from stenella.web.guard import Guard
from stenella.web.search import Query
from stenella.web.state import RescannedError, ServerState
from stenella.writing import to_json

# Named here, since some Windows registries call JavaScript plain text.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_STATUS: dict[type, int] = {MovedError: 404, RescannedError: 409}


class _Nothing(Settings):
    pass


class _Number(Settings):
    number: int


class _Subject(Settings):
    subject: Literal["encounter", "sample"]


class _Verdict(_Subject, _Number):
    verdict: Literal["accepted", "confirmed", "rejected"]
    species: list[Annotated[str, Field(max_length=200)]] = Field([], max_length=20)


class _Precision(Settings):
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
            routes.append(Route(path, partial(_fixed, file.read_bytes(), media_type)))
    return Starlette(routes=routes, middleware=[Middleware(Guard)])


async def _fixed(content: bytes, media_type: str, _: Request) -> Response:
    return Response(content, media_type=media_type)


async def _answer(
    state: ServerState, record: type[Settings], work: Callable[..., Any], request: Request
) -> Response:
    """Check the arguments, do the work in a thread, and tell of a mistake in one line."""
    query = dict(request.query_params)
    edition = query.pop("edition", "")
    try:
        given = json.loads(await request.body()) if request.method == "POST" else query
        arguments = record.model_validate(given)
    except ValueError as error:
        return _json({"error": _first_fault(error)}, 400)
    try:
        answer = await run_in_threadpool(work, state, edition, arguments)
    except (StenellaError, OSError) as error:
        return _json({"error": str(error)}, _STATUS.get(type(error), 400))
    return answer if isinstance(answer, Response) else _json(answer)


def _json(record: object, status: int = 200) -> Response:
    return Response(to_json(record), status, media_type="application/json")


def _first_fault(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return "The request is not JSON"
    first = error.errors()[0]
    return ": ".join(map(str, [*first["loc"][:1], first["msg"]]))


def _scan(state: ServerState, _: str, __: _Nothing) -> answers.Record:
    edition, session = state.latest()
    return answers.overview(session) | {"edition": edition}


def _encounter(state: ServerState, edition: str, asked: _Number) -> answers.Record:
    return answers.encounter(state.session(edition), asked.number)


def _sample(state: ServerState, edition: str, _: _Nothing) -> answers.Record:
    return answers.sample(state.session(edition))


def _accuracy(state: ServerState, edition: str, _: _Nothing) -> answers.Record:
    return asdict(measure_accuracy(state.session(edition).scan))


def _precision(state: ServerState, edition: str, wanted: _Precision) -> answers.Record:
    state.session(edition).store.change_settings(precision=wanted.precision)
    return _accuracy(state, edition, _Nothing())


def _picture(state: ServerState, edition: str, view: PictureRequest) -> Response:
    recording = state.session(edition).locator.open(view.file_id)
    return Response(to_jpeg(recording, view), media_type="image/jpeg")


def _sound(state: ServerState, edition: str, playback: SoundRequest) -> Response:
    recording = state.session(edition).locator.open(playback.file_id)
    return Response(to_wav(recording, playback), media_type="audio/wav")


def _similar(state: ServerState, edition: str, place: Query) -> answers.Record:
    return state.finder(edition).like(place)


def _verdict(state: ServerState, edition: str, said: _Verdict) -> answers.Record:
    session = state.session(edition)
    judge = session.judge_encounter if said.subject == ENCOUNTER else session.judge_sampled
    species = judge(said.number, said.verdict, said.species)
    if said.subject == ENCOUNTER:
        state.publisher.notify()
    return {"species": species, "behind": state.publisher.problem}


def _undo(state: ServerState, edition: str, asked: _Subject) -> answers.Record:
    session = state.session(edition)
    undone = session.undo(asked.subject)
    state.publisher.notify()
    return {"undone": undone, "verdicts": answers.verdicts(session, asked.subject)}


def _recordings(state: ServerState, edition: str, asked: _Folder) -> answers.Record:
    locator = state.session(edition).locator
    found = locator.look_in(Path(asked.folder.strip().strip('"')).expanduser())
    state.forget_finder()
    return {"found": found, "of": len(set(locator.fingerprints.values()))}


_REQUESTS: dict[str, tuple[str, type[Settings], Callable[..., Any]]] = {
    "scan": ("GET", _Nothing, _scan),
    "encounter": ("GET", _Number, _encounter),
    "sample": ("GET", _Nothing, _sample),
    "accuracy": ("GET", _Nothing, _accuracy),
    "picture": ("GET", PictureRequest, _picture),
    "sound": ("GET", SoundRequest, _sound),
    "similar": ("GET", Query, _similar),
    "verdict": ("POST", _Verdict, _verdict),
    "undo": ("POST", _Subject, _undo),
    "precision": ("POST", _Precision, _precision),
    "recordings": ("POST", _Folder, _recordings),
}
