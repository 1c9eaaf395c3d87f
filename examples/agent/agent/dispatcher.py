from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import PurePosixPath


@dataclass
class ToolCall:
    name: str
    path: str


@dataclass
class ToolResult:
    text: str
    is_error: bool = False


class Dispatcher:
    """Runs the tool calls that a model asks for, unless an enforcer objects."""

    def __init__(self, tools: dict[str, Callable[[str], Awaitable[str]]], budget: int = 10) -> None:
        self.tools = tools
        self.budget = budget

    async def run(self, calls: list[ToolCall]) -> list[ToolResult]:
        return [await self._dispatch_tool_call(call) for call in calls]

    async def _dispatch_tool_call(self, call: ToolCall) -> ToolResult:
        refusal = await self._enforce_budget()
        if refusal is not None:
            return refusal
        refusal = self._enforce_workspace(call)
        if refusal is not None:
            return refusal
        self.budget -= 1
        return ToolResult(await self.tools[call.name](call.path))

    async def _enforce_budget(self) -> ToolResult | None:
        if self.budget <= 0:
            return ToolResult("the budget of tool calls is spent", is_error=True)
        return None

    def _enforce_workspace(self, call: ToolCall) -> ToolResult | None:
        path = PurePosixPath(call.path)
        if path.is_absolute() or ".." in path.parts:
            return ToolResult(f"{call.path} is outside the workspace", is_error=True)
        return None
