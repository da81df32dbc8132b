"""Parses LINQ's query syntax into the method calls that it stands for."""

from playproof.scsharp.syntax import nodes
from playproof.scsharp.syntax.lexer import Token
from playproof.scsharp.syntax.operators import OperatorParser

_ROW = "<row>"


def parse_query(parser: OperatorParser) -> nodes.Expression:
    """query = "from" name "in" expression {clause} ("select" | "group") ["into" name ...]"""
    parser.advance()
    variable = parser.expect_name()
    parser.expect("in")
    parser.query_depth += 1
    try:
        return _Query(parser, parser.expression(), variable).clauses()
    finally:
        parser.query_depth -= 1


class _Query:
    """Once there are several variables, each item of `source` is a tuple of them."""

    def __init__(self, parser: OperatorParser, source: nodes.Expression, variable: Token) -> None:
        self.parser = parser
        self.source = source
        self.variables = [variable]

    def clauses(self) -> nodes.Expression:
        parser = self.parser
        while True:
            parser.deepen()
            if parser.accept_word("from"):
                variable = self._variable("in")
                inner, row = parser.expression(), self._row(_name(variable), variable)
                self._apply("SelectMany", _call(inner, "Select", [_lambda([variable], row)]))
                self.variables.append(variable)
            elif parser.accept_word("let"):
                variable = self._variable("=")
                self._apply("Select", self._row(parser.expression(), variable))
                self.variables.append(variable)
            elif parser.accept_word("where"):
                self._apply("Where", parser.expression())
            elif parser.accept_word("orderby"):
                self._order("OrderBy")
                while parser.accept(","):
                    self._order("ThenBy")
            else:
                self._result()
                if not parser.accept_word("into"):
                    return self.source
                self.variables = [parser.expect_name()]

    def _variable(self, then: str) -> Token:
        variable = self.parser.expect_name()
        self.parser.expect(then)
        return variable

    def _order(self, method: str) -> None:
        key = self.parser.expression()
        is_descending = not self.parser.accept_word("ascending") and self.parser.accept_word("descending")
        self._apply(method + "Descending" * is_descending, key)

    def _result(self) -> None:
        parser = self.parser
        if parser.accept_word("select"):
            self._apply("Select", parser.expression())
        elif parser.accept_word("group"):
            item = parser.expression()
            if not parser.accept_word("by"):
                raise parser.expected("'by'")
            self._apply("GroupBy", parser.expression(), item)
        else:
            raise parser.unsupported("join") if parser.at_word("join") else parser.expected("'select' or 'group'")

    def _row(self, last: nodes.Expression, variable: Token) -> nodes.Expression:
        return _tuple([*map(_name, self.variables), last], variable.start, last.end)

    def _apply(self, method: str, *results: nodes.Expression) -> None:
        self.source = _call(self.source, method, [_lambda(self.variables, result) for result in results])


def _name(token: Token) -> nodes.Expression:
    return nodes.Name(token.start, token.end, token.text)


def _tuple(items: list[nodes.Expression], start: int, end: int) -> nodes.Expression:
    return nodes.Tuple(start, end, [nodes.Argument(item.start, item.end, item) for item in items])


def _call(target: nodes.Expression, method: str, arguments: list[nodes.Expression]) -> nodes.Expression:
    last = arguments[-1]
    member = nodes.Member(target.start, target.end, target, method, last.start)
    return nodes.Call(target.start, last.end, member, [nodes.Argument(a.start, a.end, a) for a in arguments])


def _lambda(variables: list[Token], result: nodes.Expression) -> nodes.Expression:
    first, span = variables[0], (result.start, result.end)
    if len(variables) == 1:
        return nodes.Lambda(*span, [nodes.Parameter(first.start, first.end, None, first.text)], result)
    names = _tuple([nodes.Declared(v.start, v.end, None, v.text) for v in variables], *span)
    unpack = nodes.ExpressionStatement(*span, nodes.Assignment(*span, "", names, nodes.Name(*span, _ROW)))
    body = nodes.Block(*span, [unpack, nodes.Return(*span, result)])
    return nodes.Lambda(*span, [nodes.Parameter(first.start, first.end, None, _ROW)], body)
