"""Every request goes through here: it is admitted, done once, and answered."""

import secrets
import sqlite3
import threading
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, quote

from markupsafe import Markup
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from engine.console.asking import Asked, Done, Shown, Way
from engine.console.guard import LOGIN_SECONDS, Guard, TurnedAway
from engine.console.jobs import Jobs
from engine.console.rendering import render, surroundings, without_commands
from engine.console.static import static_file
from engine.owner.failures import explain_failure
from events.errors import DiaryBusy, WatchbookError

PAGES = ("today", "waiting", "who", "entries", "subjects", "setup", "pictures")
MOST_BYTES = 200_000  # of a form
_MOST_FIELDS = 1000
_REMEMBERED = 500  # acts, so that a second tap does nothing more
_LONGEST_NOTICE = 1500  # characters; it travels in a cookie
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_NO_DIARY = {
    "diary_title": "Watchbook",
    "look": "linen",
    "subjects_word": "",
    "waiting": 0,
    "is_publishing": False,
}


class Console:
    def __init__(self, folder: Path, host: str, port: int, url: Callable[[], str]) -> None:
        self._folder, self._url = folder, url
        self.guard, self.jobs = Guard(folder, host, port), Jobs(folder)
        self._done: OrderedDict[str, tuple[threading.Lock, list[Done]]] = OrderedDict()
        self._lock = threading.Lock()
        ways = [way for name in PAGES for way in import_module(f"engine.console.pages.{name}").WAYS]
        routes = [self._route(way.path, partial(self._admitted, way), way.is_act) for way in ways]
        routes += [
            self._route("/static/{name}", lambda request, _: static_file(request)),
            self._route("/login", self._login_page),
            self._route("/login", self._log_in, True),
            self._route("/logout", self._log_out, True),
            *(
                self._route("/{rest:path}", partial(self._admitted, _NOWHERE), is_act)
                for is_act in (False, True)
            ),
        ]
        self.app = Starlette(routes=routes)

    def _route(
        self, path: str, answer: Callable[[Request, dict[str, list[str]]], Response], is_act: bool = False
    ) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                typed = await _form_of(request) if is_act else request.url.query
                response = await run_in_threadpool(self._guarded, answer, request, typed)
            except TurnedAway as refusal:
                response = self._trouble(request, refusal.status, str(refusal))
            response.headers.setdefault("Cache-Control", "no-store")
            response.headers.update(_HEADERS)
            return response

        return Route(path, endpoint, methods=["POST" if is_act else "GET"])

    def _guarded(
        self, answer: Callable[[Request, dict[str, list[str]]], Response], request: Request, typed: str
    ) -> Response:
        try:
            values = parse_qs(typed, keep_blank_values=True, max_num_fields=_MOST_FIELDS)
        except ValueError:
            raise TurnedAway(413, f"A form may have at most {_MOST_FIELDS} fields.") from None
        values |= {name: [str(value)] for name, value in request.path_params.items()}
        try:
            self.guard.check_host(request, url := self._url())
            if request.method == "POST":
                self.guard.check_origin(request, url)
            return answer(request, values)
        except WatchbookError as error:  # in .env, so it is not known who may hear more
            raise TurnedAway(503, "The console is shut until the diary's .env is put right.") from error

    def _admitted(self, way: Way, request: Request, values: dict[str, list[str]]) -> Response:
        if not self.guard.is_admitted(request):
            if request.method == "POST" or request.url.path.startswith("/pictures/"):
                raise TurnedAway(
                    401, "You have been logged out. Log in again in another tab, and try once more."
                )
            here = request.url.path + f"?{request.url.query}" * bool(request.url.query)
            return RedirectResponse(f"/login?to={quote(here)}", 303)
        asked = Asked(self._folder, self.jobs, values, way.is_act)
        if way.needs_diary and not asked.has_diary:
            return _onward(request, "/setup")
        try:
            with asked.closing:
                answer = self._once(way, request, asked) if way.is_act else way.handle(asked)
                if isinstance(answer, Shown):
                    return self._page(request, asked, answer)
        except (WatchbookError, OSError, sqlite3.DatabaseError) as error:
            status = 503 if isinstance(error, DiaryBusy) else 409 if way.is_act else 404
            message = explain_failure(error)
            message = asked.diary.redact(message) if "diary" in vars(asked) else message
            raise TurnedAway(status, without_commands(message) if way.is_act else message) from None
        finally:
            self.jobs.put_off(asked.chores)
        if isinstance(answer, Response):
            return answer
        response = _onward(request, answer.to)
        if answer.message:
            self._set(
                request, response, "notice", self.guard.sealed("notice", answer.message[:_LONGEST_NOTICE]), 60
            )
        return response

    def _once(self, way: Way, request: Request, asked: Asked) -> Shown | Done | Response:
        """Each form has a mark of its own, which a forger cannot read and a second tap repeats."""
        if self.guard.opened("form", asked.text("once")) is None:
            raise TurnedAway(403, "That page is out of date. Open it again.")
        key = repr([request.url.path, sorted(asked.values.items())])
        with self._lock:
            turn, done = self._done.setdefault(str(hash(key)), (threading.Lock(), []))
            while len(self._done) > _REMEMBERED:
                self._done.popitem(last=False)
        with turn:
            if not done:
                answer = way.handle(asked)
                assert isinstance(answer, Done)
                warnings = (
                    line.removeprefix("Warning: ") for line in asked.said if line.startswith("Warning: ")
                )
                done.append(
                    Done(answer.to, " ".join([answer.message, *map(without_commands, warnings)]).strip())
                )
        return done[0]

    def _page(self, request: Request, asked: Asked, shown: Shown) -> Response:
        is_polled = "x-live" in request.headers
        notice = (
            None
            if is_polled
            else self.guard.opened("notice", request.cookies.get(f"{self.guard.cookie}notice", ""))
        )
        around = surroundings(asked) if asked.has_diary else _NO_DIARY
        values = {**around, "has_diary": asked.has_diary, "notice": notice, "is_waiting": shown.is_waiting}
        response = HTMLResponse(render(shown.template, {**self._common(request), **values, **shown.values}))
        if notice:
            self._set(request, response, "notice", "", 0)
        return response

    def _common(self, request: Request) -> dict[str, Any]:
        def once() -> Markup:
            mark = self.guard.sealed("form", secrets.token_hex(8))
            return Markup('<input type="hidden" name="once" value="{}">').format(mark)

        return {"path": request.url.path, "once": once, "has_login": bool(self.guard.password())}

    def _trouble(self, request: Request, status: int, message: str) -> Response:
        if _is_scripted(request):
            return JSONResponse({"trouble": message}, status)
        return HTMLResponse(
            render("trouble.html", {"message": message, "is_act": request.method == "POST"}), status
        )

    def _login_page(self, request: Request, values: dict[str, list[str]]) -> Response:
        if self.guard.is_admitted(request):
            return _onward(request, _within(values))
        return HTMLResponse(render("login.html", {"to": _within(values)}))

    def _log_in(self, request: Request, values: dict[str, list[str]]) -> Response:
        login = self.guard.log_in(
            values.get("password", [""])[0], request.client.host if request.client else ""
        )
        self._set(request, response := _onward(request, _within(values)), "", login, LOGIN_SECONDS)
        return response

    def _log_out(self, request: Request, _: object) -> Response:
        self._set(request, response := _onward(request, "/login"), "", "", 0)
        return response

    def _set(self, request: Request, response: Response, suffix: str, value: str, seconds: int) -> None:
        is_secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(
            self.guard.cookie + suffix, value, seconds, secure=is_secure, httponly=True, samesite="lax"
        )


def _nowhere(_: Asked) -> Shown:
    raise WatchbookError("There is no such page.")


_NOWHERE = Way("", _nowhere)


async def _form_of(request: Request) -> str:
    body = b""
    with suppress(ClientDisconnect):
        async for piece in request.stream():
            if len(body := body + piece) > MOST_BYTES:
                raise TurnedAway(413, f"That is over the limit of {MOST_BYTES // 1000} kB for a form.")
        return body.decode(errors="replace")
    raise TurnedAway(400, "The connection was lost, so nothing was done.")


def _within(values: dict[str, list[str]]) -> str:
    """A link must not send the owner on to another site."""
    to = values.get("to", ["/"])[0]
    return to if to[:1] == "/" and to[1:2] not in ("/", "\\") and to.isprintable() else "/"


def _is_scripted(request: Request) -> bool:
    return request.headers.get("accept") == "application/json"


def _onward(request: Request, to: str) -> Response:
    return JSONResponse({"to": to}) if _is_scripted(request) else RedirectResponse(to, 303)
