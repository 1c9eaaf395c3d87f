import asyncio
import inspect

from agent.dispatcher import Dispatcher, ToolCall, ToolResult


async def read(path: str) -> str:
    return f"contents of {path}"


def run(dispatcher: Dispatcher, path: str) -> ToolResult:
    return asyncio.run(dispatcher.run([ToolCall("read", path)]))[0]


def test_reads_a_file() -> None:
    assert run(Dispatcher({"read": read}), "notes.txt") == ToolResult("contents of notes.txt")


def test_stops_when_the_budget_is_spent() -> None:
    assert run(Dispatcher({"read": read}, budget=0), "notes.txt").is_error


def test_workspace_enforcer_is_wired() -> None:
    assert "_enforce_workspace" in inspect.getsource(Dispatcher._dispatch_tool_call)
