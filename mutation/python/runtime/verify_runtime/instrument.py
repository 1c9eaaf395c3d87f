"""Puts probes into the syntax tree of a file. Every original node keeps its position."""

from __future__ import annotations

import ast
import builtins
from types import CodeType
from typing import Any, Iterator

from . import probes, seams
from .plan import Place, plan

PROBES = "_verify_probes"
setattr(builtins, PROBES, probes)


def span_of(node: Any) -> str:
    return f"{node.lineno}:{node.col_offset}-{node.end_lineno}:{node.end_col_offset}"


def start_of(span: str) -> str:
    return span.partition("-")[0]


def probe(name: str, at: ast.AST, *args: Any) -> ast.expr:
    function = ast.Attribute(ast.Name(PROBES, ast.Load()), name, ast.Load())
    return ast.copy_location(ast.Call(function, [a if isinstance(a, ast.expr) else ast.Constant(a) for a in args], []), at)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Yields what lies in a function, outside the functions in it."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
            yield child
            yield from own_nodes(child)


def labels_of(case: Any) -> list[Any]:
    """Gives the patterns among which a case of a match chooses."""
    return list(case.pattern.patterns) if type(case.pattern).__name__ == "MatchOr" else [case.pattern]


def value_of(label: Any) -> ast.expr:
    return label.value if isinstance(label.value, ast.expr) else ast.Constant(label.value)


def left_out(statement: Any) -> list[ast.stmt]:
    """Gives what runs in place of a dropped statement. A variable that it would have bound first is None."""
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target] if isinstance(statement, ast.AnnAssign) else []
    names = [target.id for target in targets if isinstance(target, ast.Name)]
    instead = ast.parse("pass\n" + "".join(f"try: {name}\nexcept NameError: {name} = None\n" for name in names))
    for node in ast.walk(instead):
        ast.copy_location(node, statement)
    return instead.body


class Instrumenter(ast.NodeTransformer):
    """Expressions are found by their span, and statements by their start."""

    def __init__(self, file: str, path: str) -> None:
        self.file, self.path = file, path
        self.places: dict[str, list[tuple[int, Place]]] = {}
        self.tests: dict[str, set[int]] = {}
        self.exits: dict[str, set[int]] = {}
        self.targets: dict[str, list[int]] = {}
        self.variables: dict[str, str] = {}
        self.decorators: set[str] = set()
        for i, place in enumerate(plan.places):
            if place.file == file:
                self.note_place(i, place)
        for i, target in enumerate(plan.targets):
            if target.file == file:
                self.targets.setdefault(start_of(target.span), []).append(i)

    def note_place(self, index: int, place: Place) -> None:
        self.places.setdefault(place.span, []).append((index, place))
        for site in place.sites:
            for span in site.tests if place.form == "call" else ():
                self.tests.setdefault(span, set()).add(index)
            for span in site.exits:
                self.exits.setdefault(start_of(span), set()).add(index)

    def targets_at(self, span: str, *kinds: str) -> list[int]:
        return [i for i in self.targets.get(start_of(span), ()) if plan.targets[i].kind in kinds]

    def visit(self, node: Any) -> Any:
        if not isinstance(node, (ast.expr, ast.stmt, ast.ExceptHandler)):
            if type(node).__name__ == "match_case" and any(span_of(label) in self.tests for label in labels_of(node)):
                return self.case(self.generic_visit(node))
            return node if isinstance(node, getattr(ast, "pattern", ())) else self.generic_visit(node)
        span = span_of(node)
        self.decorators.update(span_of(d) for d in getattr(node, "decorator_list", ()))
        self.note_variable(node)
        names = {n.id for n in ast.walk(node) if isinstance(n, ast.Name)} if span in self.tests else set()
        labels = [label for case in getattr(node, "cases", ()) for label in labels_of(case)]
        self.generic_visit(node)
        self.switch(node, labels)
        if isinstance(node, ast.ExceptHandler):
            node.body.insert(0, ast.copy_location(ast.Expr(probe("caught", node)), node))
            return node
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
            self.function(node, span)
        return self.expression(node, span, names) if isinstance(node, ast.expr) else self.statement(node, span)

    def switch(self, node: Any, labels: list[Any]) -> None:
        """Watches the subject of a match that is an inline guard."""
        for label in labels:
            for index, place in self.places.get(span_of(label), ()):
                values = [value_of(other) for other in labels if span_of(other) in place.sites[0].tests]
                node.subject = probe("switch", node, index, node.subject, ast.Tuple(values, ast.Load()))

    def case(self, node: Any) -> Any:
        """Turns a pattern of plain values into conditions, which can be watched."""
        conditions: list[ast.expr] = [ast.Constant(False)]
        for label in labels_of(node):
            operator = ast.Eq() if isinstance(label.value, ast.expr) else ast.Is()
            condition = ast.Compare(ast.Name("_verify_subject", ast.Load()), [operator], [value_of(label)])
            conditions.append(self.expression(ast.copy_location(condition, label), span_of(label), set()))
        node.guard = ast.BoolOp(ast.Or(), conditions)
        node.pattern = ast.copy_location(ast.MatchAs(None, "_verify_subject"), node.pattern)
        return node

    def note_variable(self, node: Any) -> None:
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value is not None:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name):
                self.variables[span_of(node.value.value if isinstance(node.value, ast.Await) else node.value)] = target.id

    def expression(self, node: Any, span: str, names: set[str]) -> Any:
        for index, place in self.places.get(span, ()):
            node = self.place(node, index, place)
        for index in sorted(self.tests.get(span, ())):
            variable = self.variables.get(plan.places[index].span, "")
            node = probe("test", node, index, span, node, *([ast.Name(variable, ast.Load())] if variable in names else []))
        for index in self.targets_at(span, "negate-condition"):
            if plan.targets[index].span == span:
                node = probe("negate", node, index, node)
        for index in self.targets_at(span, "drop-value"):
            if plan.targets[index].span == span:
                node = probe("unless_dropped", node, index, node)
        return node

    def place(self, node: Any, index: int, place: Place) -> Any:
        if place.form == "call":
            node.func = probe("call", node, index, node.func)
            return node
        if place.form == "inline":
            return probe("inline", node, index, node)
        if place.form == "use":
            return probe("register" if place.span in self.decorators else "use", node, index, node)
        if not place.next:
            return probe("wrap", node, index, node)
        position = next(i for i, arg in enumerate(node.args) if span_of(arg) == place.next)
        handler, node.args[position] = node.args[position], ast.Name("_verify_handler", ast.Load())
        decorator = ast.Lambda(ast.arguments([], [ast.arg("_verify_handler")], None, [], [], None, []), node)
        return ast.copy_location(ast.Call(probe("wrap", node, index, decorator), [handler], []), node)

    def statement(self, node: Any, span: str) -> Any:
        result = node
        for index in sorted(self.exits.get(start_of(span), ())):
            instead = ast.Expr(node.value) if isinstance(node, ast.Return) and node.value else ast.Pass()
            result = ast.copy_location(ast.If(probe("stays", node, index), [instead], [result]), node)
        for index in self.targets_at(span, "drop-statement", ""):
            result = ast.copy_location(ast.If(probe("ran", node, index), left_out(node), [result]), node)
        return result

    def function(self, node: Any, span: str) -> None:
        key = f"{self.file}:{start_of(span)}"
        is_seam = start_of(span) in plan.seams.get(self.file, ())
        is_lambda = isinstance(node, ast.Lambda)
        if is_seam and (is_lambda or any(isinstance(n, (ast.Yield, ast.YieldFrom)) for n in own_nodes(node))):
            seams.by_code[self.path, min(n.lineno for n in [node, *getattr(node, "decorator_list", ())])] = key
            is_seam = False
        for index in self.targets_at(span, "empty-function"):
            if is_lambda:
                node.body = ast.IfExp(probe("ran", node, index), ast.Constant(None), node.body)
            else:
                node.body.insert(self.body_start(node), ast.If(probe("ran", node, index), [ast.Return(None)], []))
        for index in self.targets_at(span, "wrong-result"):
            self.forge_result(node, plan.targets[index].id)
        if start_of(span) in plan.guards.get(self.file, ()):
            if is_lambda:
                node.body = ast.BoolOp(ast.Or(), [probe("count_run", node, key), node.body])
            else:
                node.body.insert(self.body_start(node), ast.Expr(probe("count_run", node, key)))
        if is_seam:
            start = self.body_start(node)
            node.body[start:] = [ast.With([ast.withitem(probe("Seam", node, key))], node.body[start:] or [ast.Pass()])]

    def forge_result(self, node: Any, function: str) -> None:
        """Passes all that a function returns through a probe, also the None at its end."""
        if isinstance(node, ast.Lambda):
            node.body = probe("forged", node, function, node.body)
            return
        start = self.body_start(node)
        handler = ast.ExceptHandler(probe("filled_errors", node, function), None, [ast.Pass()])
        node.body[start:] = [ast.Try(node.body[start:], [handler], [], []), ast.Return(None)]
        for statement in [n for n in own_nodes(node) if isinstance(n, ast.Return)]:
            statement.value = probe("forged", statement, function, statement.value)

    @staticmethod
    def body_start(node: Any) -> int:
        return int(ast.get_docstring(node, clean=False) is not None)


def compile_file(file: str, path: str, source: bytes) -> CodeType:
    tree = Instrumenter(file, path).visit(ast.parse(source, path))
    return compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)
