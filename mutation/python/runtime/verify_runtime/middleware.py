"""Probes for guards that stand in front of a handler. Such a guard has refused if the handler did not run."""

from __future__ import annotations

import contextvars
import functools
import inspect
import sys
import types
from typing import Any, Callable, Dict, Tuple

from . import callers, dependencies, standins
from .plan import plan
from .visits import Visit, is_refusal, settle

Function = Callable[..., Any]
Args = Tuple[Any, ...]
Kwargs = Dict[str, Any]


def like(template: Any, body: Callable[[Args, Kwargs], Any]) -> Function:
    """Gives a function that frameworks take for the template: as async, with its signature and its globals."""
    is_coroutine = inspect.iscoroutine

    def plain(*args: Any, **kwargs: Any) -> Any:
        return body(args, kwargs)

    async def awaiting(*args: Any, **kwargs: Any) -> Any:
        result = body(args, kwargs)
        return await result if is_coroutine(result) else result

    is_async = inspect.iscoroutinefunction(template) or inspect.iscoroutinefunction(type(template).__call__)
    made: Any = awaiting if is_async else plain
    if inspect.isfunction(template):
        made = types.FunctionType(made.__code__, template.__globals__, closure=made.__closure__)
    return functools.wraps(template)(made)


class Passage(Visit):
    """One request's way through a middleware."""

    passed = False

    def run(self, guarded: Callable[[], Any], unguarded: Callable[[], Any]) -> Any:
        if self.mutant == "dead":
            return unguarded()

        def ended(outcome: Any, error: Exception | None = None) -> Any:
            if not self.passed and (error is None or is_refusal(error)):
                self.refuse()
                if self.mutant == "ignored":
                    return unguarded()
            if error is not None:
                raise error
            return outcome

        return settle(guarded, ended, lambda error: ended(None, error))


def _request_state(args: Args) -> dict[str, Any]:
    """Gives the places where a guard leaves things for its handler."""
    flask, places = sys.modules.get("flask"), {}
    if flask is not None and flask.has_app_context():
        places["g"] = vars(flask.g)
    for arg in args[:2]:
        if isinstance(arg, dict) and arg.get("type") == "http":
            places["state"] = arg.setdefault("state", {})
        elif type(arg).__name__.endswith("Request") and hasattr(arg, "__dict__"):
            places["request"] = vars(arg)
            if isinstance(vars(arg).get("scope"), dict):
                places["state"] = arg.scope.setdefault("state", {})
    return places


class Handover(Passage):
    """A passage that notes what the guard hands to the handler, for a mutant to hand over in its place."""

    def __init__(self, place: int, args: Args, kwargs: Kwargs) -> None:
        super().__init__(place)
        self.args, self.kwargs, self.key = args, kwargs, "handed over by " + self.site.guard
        self.before = {name: set(held) for name, held in _request_state(args).items()}

    def note(self, args: Args = (), kwargs: Kwargs | None = None) -> None:
        self.passed = True
        for held in _request_state(self.args).values():
            callers.note(self.site.guard, held)
        state = {
            name: {key: value for key, value in held.items() if key not in self.before.get(name, ()) and key[:1] != "_"}
            for name, held in _request_state(self.args).items()
        }
        added = [(i, arg) for i, arg in enumerate(args) if len(args) > len(self.args) and not any(arg is own for own in self.args)]
        named = {key: value for key, value in (kwargs or {}).items() if key not in self.kwargs}
        taken = [key for key in self.kwargs if kwargs is not None and key not in kwargs]
        if added or named or taken or any(state.values()):
            standins.keep(self.key, (state, added, named, taken))

    def restore(self) -> tuple[Args, Kwargs]:
        state, added, named, taken = standins.recall(self.key, ({}, [], {}, []), taint=False)
        for name, held in _request_state(self.args).items():
            held.update({**state.get(name, {}), **held})
            callers.restore(self.site.guard, held)
        args = list(self.args)
        for i, arg in added:
            args.insert(i, arg)
        return tuple(args), {**named, **{key: value for key, value in self.kwargs.items() if key not in taken}}

    def call_bare(self, handler: Function) -> Any:
        args, kwargs = self.restore()
        try:
            signature = inspect.signature(handler, follow_wrapped=False)
            given = signature.bind_partial(*args, **kwargs).arguments
        except (TypeError, ValueError):
            return handler(*args, **kwargs)
        for name, parameter in signature.parameters.items():
            if name not in given and parameter.default is parameter.empty and parameter.kind == parameter.POSITIONAL_OR_KEYWORD:
                kwargs[name] = standins.recall("", standins.ANYTHING)
        return handler(*args, **kwargs)


def _handing_on(handler: Function, current: contextvars.ContextVar[Handover]) -> Function:
    def hand_on(args: Args, kwargs: Kwargs) -> Any:
        passage = current.get(None)
        if passage is not None:
            passage.note(args, kwargs)
        return handler(*args, **kwargs)

    return like(handler, hand_on)


def wrap(place: int, decorator: Function) -> Function:
    """Gives a decorator that does what this one does, and can be left off."""

    def decorate(handler: Any) -> Any:
        if not callable(handler) or inspect.isclass(handler):
            return decorator(handler)
        current: contextvars.ContextVar[Handover] = contextvars.ContextVar("verify_passage")
        guarded = decorator(_handing_on(handler, current))

        def enter(args: Args, kwargs: Kwargs) -> Any:
            passage = Handover(place, args, kwargs)
            current.set(passage)
            return passage.run(lambda: guarded(*args, **kwargs), lambda: passage.call_bare(handler))

        return like(guarded, enter) if callable(guarded) and not inspect.isclass(guarded) else guarded

    return decorate


def _hook(place: int, hook: Function) -> Function:
    """A hook refuses by raising, or by returning a response."""

    def enter(args: Args, kwargs: Kwargs) -> Any:
        passage = Handover(place, args, kwargs)

        def done(response: Any) -> Any:
            if response is None:
                passage.note()
            return response

        def skip() -> None:
            passage.restore()

        return passage.run(lambda: settle(lambda: hook(*args, **kwargs), done, _reraise), skip)

    return like(hook, enter)


def _reraise(error: Exception) -> Any:
    raise error


def _around(place: int, middleware: Function) -> Function:
    """A function of the request and of what comes next."""

    async def enter(request: Any, call_next: Function) -> Any:
        passage = Handover(place, (request,), {})

        def hand_on(*args: Any) -> Any:
            passage.note()
            return call_next(*args)

        return await passage.run(lambda: middleware(request, hand_on), lambda: call_next(*passage.restore()[0]))

    return enter


def _app(place: int, middleware: Function) -> Function:
    """An ASGI middleware. What it sends is held back while its refusal is to be discarded."""

    def build(app: Function, *args: Any, **kwargs: Any) -> Function:
        current: contextvars.ContextVar[Handover] = contextvars.ContextVar("verify_passage")
        guarded = middleware(_handing_on(app, current), *args, **kwargs)

        async def enter(scope: Kwargs, receive: Function, send: Function) -> Any:
            if scope["type"] == "lifespan":
                return await guarded(scope, receive, send)
            passage = Handover(place, (scope, receive, send), {})
            current.set(passage)

            async def sift(message: object) -> None:
                if passage.passed or passage.mutant != "ignored":
                    await send(message)

            return await passage.run(lambda: guarded(scope, receive, sift), lambda: app(*passage.restore()[0]))

        return enter

    return build


def _mixin(place: int, mixin: Any) -> Any:
    """A base class of a Django view, which refuses in its dispatch method."""

    class Behind:
        def dispatch(self: Any, *args: Any, **kwargs: Any) -> Any:
            getattr(self, key).passed = True
            return super().dispatch(*args, **kwargs)  # type: ignore[misc]

    class Probe(mixin, Behind):  # type: ignore[misc]
        def dispatch(self, *args: Any, **kwargs: Any) -> Any:
            passage = Passage(place)
            setattr(self, key, passage)
            return passage.run(lambda: super(Probe, self).dispatch(*args, **kwargs), lambda: Behind.dispatch(self, *args, **kwargs))

    key = f"_verify_passage_{place}"
    return mixin if hasattr(mixin, "as_view") else Probe


def _permission(place: int, permission: Any) -> Any:
    """A permission class of Django REST framework."""

    def watch(method: Function) -> Function:
        def ask(*args: Any) -> Any:
            passage = Passage(place)

            def decide() -> Any:
                passage.passed = method(*args)
                return passage.passed

            return passage.run(decide, lambda: True)

        return ask

    methods = {name: watch(getattr(permission, name)) for name in ("has_permission", "has_object_permission") if hasattr(permission, name)}
    return type(permission)(permission.__name__, (permission,), methods)


def _imported(path: str) -> Any:
    return sys.modules["django.utils.module_loading"].import_string(path)


_named: dict[str, Callable[[], Any]] = {}


def __getattr__(name: str) -> Any:
    """Makes a probe when Django imports it, because its guard cannot be imported while the settings are."""
    if name not in _named:
        raise AttributeError(name)
    return _named[name]()


def _redirected(place: int, path: str, make: Callable[[], Any]) -> str:
    """Gives a string that is equal to an import path, but splits into the name of a probe."""

    class Path(str):
        def rsplit(self, *args: Any, **kwargs: Any) -> list[str]:
            return [__name__, f"setting_{place}"]

    _named[f"setting_{place}"] = make
    return Path(path)


def _default(place: int, path: str) -> str:
    """An entry of Django REST framework's DEFAULT_PERMISSION_CLASSES."""
    return _redirected(place, path, lambda: _permission(place, _imported(path)))


def _setting(place: int, path: str) -> str:
    """An entry of Django's MIDDLEWARE."""

    def build(get_response: Function) -> Function:
        built = []

        def decorator(handler: Function) -> Any:
            built.append(_imported(path)(handler))
            return built[0]

        probe = wrap(place, decorator)(get_response)
        for name in ("process_view", "process_exception", "process_template_response"):
            if hasattr(built[0], name):
                method = getattr(built[0], name)
                setattr(probe, name, _hook(place, method) if name == "process_view" else method)
        return probe  # type: ignore[no-any-return]

    return _redirected(place, path, lambda: build)


STYLES: dict[str, Function] = {
    "hook": _hook,
    "around": _around,
    "app": _app,
    "decorator": wrap,
    "mixin": _mixin,
    "permission": _permission,
    "setting": _setting,
    "default": _default,
    "dependency": dependencies.mark,
    "right": dependencies.mark,
}


def use(place: int, middleware: Any) -> Any:
    """Gives what to hand to the framework in place of a middleware."""
    return STYLES[plan.places[place].style](place, middleware)


def register(place: int, decorator: Function) -> Function:
    """Gives a decorator that registers the probe, and leaves the function's name to the function."""

    def decorate(middleware: Function) -> Function:
        decorator(use(place, middleware))
        return middleware

    return decorate
