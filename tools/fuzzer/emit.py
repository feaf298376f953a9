"""Prints a kernel as C, with the function that unpacks its arguments."""

from collections.abc import Iterable, Iterator, Sequence

from .datatypes import F32, F64, I32
from .dice import Dice
from .kinds import Kind
from .tree import (Access, Argument, Array, Assign, Binary, Block, Break, Call,
                   Cast, Check, Const, Copy, Define, Expr, Fill, Gate, If, Lane,
                   Layout, Lookup, Loop, Program, Scalar, Select, Statement,
                   Swap, Var, breaks, flat_index, walk)
from .worksharing import clauses, shared_loops


def _literal(const: Const) -> str:
    if const.type is F64 or const.type is F32:
        return repr(float(const.value)) + "f" * (const.type is F32)
    cast = "" if const.type is I32 else f"({const.type.name})"
    return f"{cast}{int(const.value)}"


def _vector(argument: Argument) -> str:
    """The value that the caller passes; no two lanes are equal."""
    type = argument.type
    lanes = (str((2 * n + 1) / 32 if type.floating else 2 * n + 3)
             for n in range(type.lanes))
    return f"({type.name}){{{', '.join(lanes)}}}"


def _attributes(names: Sequence[str]) -> str:
    return f"__attribute__(({', '.join(names)})) " if names else ""


def _indent(lines: Iterator[str]) -> Iterator[str]:
    return ("  " + line for line in lines)


class _Printer:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._arrays = {array.name: array for array in program.arrays}
        self._cursors: dict[Access, str] = {}
        self._nodes = list(walk(program.body))
        tables = dict.fromkeys((node.type, node.values) for node in self._nodes
                               if isinstance(node, Lookup))
        self._tables = {table: f"table{n}" for n, table in enumerate(tables)}
        self._dice = Dice(f"spelling {program.seed}")
        # What a routine may need of its caller: declarations, and their names.
        self._scope: list[tuple[str, str]] = []
        self._routines: list[str] = []
        self._by_reference: list[Scalar] = []
        self._in_routine = False
        self._depth = 0
        # Those of the worksharing directive that is being printed.
        self._shared: list[Loop] = []

    def _name(self, name: str) -> str:
        return f"args->{name}" if name in self._program.in_struct else name

    def _access(self, access: Access) -> str:
        if access in self._cursors:
            return "*" + self._cursors[access]
        array, subscripts = self._arrays[access.name], access.subscripts
        if array.layout is Layout.FLAT:
            subscripts = (flat_index(array, subscripts),)
        member = "" if access.member is None else f".m{access.member}"
        indices = "".join(f"[{self._expr(s)}]" for s in subscripts)
        return self._name(access.name) + indices + member

    def _operand(self, expr: Expr) -> str:
        compound = isinstance(expr, Select | Gate) or (
            isinstance(expr, Binary) and not expr.op.isalpha())
        return f"({self._expr(expr)})" if compound else self._expr(expr)

    def _expr(self, expr: Expr) -> str:
        match expr:
            case Const():
                return _literal(expr)
            case Scalar(name) if expr in self._by_reference:
                return f"(*{name})"
            case Var(name) | Scalar(name) | Argument(name):
                return self._name(name)
            case Access():
                return self._access(expr)
            case Binary("min" | "max" as op, left, right):
                return f"{op.upper()}({self._expr(left)}, {self._expr(right)})"
            case Binary("fmin" | "fmax" as op, left, right):
                suffix = "f" * (expr.type is F32)
                return f"{op}{suffix}({self._expr(left)}, {self._expr(right)})"
            case Binary(op, left, right):
                return f"{self._operand(left)} {op} {self._operand(right)}"
            case Lookup(values, type, index):
                return f"{self._tables[type, values]}[{self._expr(index)}]"
            case Gate(test, mask):
                return f"{self._expr(mask)} {test} 0"
            case Lane(_, operand, number):
                return f"({self._expr(operand)})[{number}]"
            case Cast(type, operand) if type.lane:
                return (f"SPLAT({type.name},"
                        f" ({type.lane.name}){self._operand(operand)})")
            case Cast(type, operand):
                return f"({type.name}){self._operand(operand)}"
            case Select(condition, then, otherwise):
                return (f"{self._operand(condition)} ? {self._operand(then)}"
                        f" : {self._operand(otherwise)}")
            case Call(function, type, operand):
                suffix = "f" * (type is F32)
                return f"{function}{suffix}({self._expr(operand)})"
        raise TypeError(expr)

    def _loop(self, loop: Loop) -> Iterator[str]:
        var, bound = loop.var.name, self._operand(loop.bound)
        start = f"{loop.var.type.name} {var} = {self._expr(loop.start)}"
        test = f"{var} {loop.test} {bound}"
        advance = {1: f"{var}++", -1: f"{var}--"}.get(
            loop.step, f"{var} {'+-'[loop.step < 0]}= {abs(loop.step)}")
        if loop.by and loop.test == "while":
            test = self._expr(loop.by)
            advance += f", {test} /= 3"
        elif loop.by:
            advance = f"{var} += {self._expr(loop.by)}"
        if loop.test == "-->":
            test, advance = f"{var}-- > {bound}", ""
        if not loop.cursors:
            yield f"for ({start}; {test}; {advance}) {{"
            yield from self._body(loop)
            yield "}"
            return

        outer = self._cursors
        names = {c: f"{var}p{n}" for n, c in enumerate(loop.cursors)}
        yield "{"
        yield f"  {start};"
        for cursor, name in names.items():
            yield f"  {cursor.type.name} *{name} = &{self._access(cursor)};"
        if loop.test == "!=":
            yield (f"  {loop.cursors[0].type.name} *{var}end ="
                   f" {var}p0 + ((i64){bound} - (i64){var});")
            test = f"{var}p0 != {var}end"
        bumps = "".join(f", {name}++" for name in names.values())
        yield f"  for (; {test}; {advance}{bumps}) {{"
        self._cursors = outer | names
        yield from _indent(self._block(loop.body))
        self._cursors = outer
        yield "  }"
        yield "}"

    def _maybe_shared(self, loop: Loop) -> Iterator[str]:
        # Any deeper, a call would start thousands of teams.
        if self._shared or self._in_routine or self._depth > 1:
            yield from self._loop(loop)
            return
        self._shared = shared_loops(self._dice, self._program.kinds, loop)
        if self._shared:
            threads = self._dice.pick(1, 2, 3, 3)
            yield f"BEGIN_TEAM({threads})"
            yield "#pragma omp for " + clauses(self._dice, self._shared,
                                               threads)
        lines = [*self._loop(loop), *["END_TEAM"] * bool(self._shared)]
        self._shared = []
        yield from lines

    def _is_confined(self, name: str, block: Block) -> bool:
        """Whether only `block` mentions that array or scalar."""
        inside, anywhere = (
            sum(isinstance(n, Access | Scalar) and n.name == name
                for n in nodes) for nodes in (walk(block), self._nodes))
        return 0 < inside == anywhere

    def _allocating(self, block: Block) -> Iterator[str]:
        """`block`, with its local arrays made afresh each time that it runs."""
        heap = []
        for array in self._program.arrays:
            if not (Kind.ALLOCATED in self._program.kinds
                    and array.layout is Layout.LOCAL
                    and self._is_confined(array.name, block)
                    and self._dice.chance(0.9)):
                continue
            name, type = array.name, array.type.name
            count = self._expr(array.extents[0])
            if self._program.params and self._dice.chance(0.7):
                count += f" + ({self._expr(self._program.params[0])} & 7)"
            size = f"({count}) * sizeof({type})"
            way = self._dice.pick("stack", "malloc", "calloc")
            yield (f"  {type} {name}[{count}];" if way == "stack" else
                   f"  {type} *{name} = {way}({'1, ' * (way == 'calloc')}"
                   f"{size});")
            if way != "calloc":
                yield f"  memset({name}, 0, {size});"
            heap += [name] * (way != "stack")
        yield from self._block(block)
        yield from (f"  free({name});" for name in heap)

    def _routine(self, loop: Loop) -> str:
        """Makes a function of the body of `loop`, and returns its call."""
        name = f"routine_{self._program.seed}_{len(self._routines)}"
        scalars = dict.fromkeys(n for n in walk(loop) if isinstance(n, Scalar))
        own = [s for s in scalars if self._is_confined(s.name, loop.body)]
        self._by_reference = [s for s in scalars if s not in own]
        arguments = [*self._scope, *((f"{s.type.name} *{s.name}", f"&{s.name}")
                                     for s in self._by_reference)]
        self._in_routine = True
        self._routines += [
            f"static void {name}({', '.join(a[0] for a in arguments)}) {{",
            *_indent(self._locals([], own)),
            "  {", *_indent(self._allocating(loop.body)), "  }", "}"]
        self._in_routine, self._by_reference = False, []
        return f"  {name}({', '.join(a[1] for a in arguments)});"

    def _body(self, loop: Loop) -> Iterator[str]:
        var = loop.var
        self._scope.append((f"{var.type.name} {var.name}", var.name))
        self._depth += 1
        if loop in self._shared[:-1]:
            yield from self._block(loop.body)
        elif (Kind.ROUTINES in self._program.kinds and self._dice.chance(0.6)
                and not self._in_routine and not self._cursors
                and not breaks(loop.body)
                and not any(isinstance(n, Swap | Argument)
                            for n in walk(loop))):
            yield self._routine(loop)
        else:
            yield from self._allocating(loop.body)
        self._depth -= 1
        self._scope.pop()

    def _bytes(self, count: Expr, first: Access) -> str:
        return f"{self._operand(count)} * sizeof({first.type.name})"

    def _statement(self, statement: Statement) -> Iterator[str]:
        match statement:
            case Assign(target, value):
                yield f"{self._expr(target)} = {self._expr(value)};"
            case Define(var, value):
                self._scope.append((f"{var.type.name} {var.name}", var.name))
                yield f"{var.type.name} {var.name} = {self._expr(value)};"
            case Loop():
                yield from self._maybe_shared(statement)
            case If(condition, then, otherwise):
                yield f"if ({self._expr(condition)}) {{"
                yield from self._block(then)
                if otherwise:
                    yield "} else {"
                    yield from self._block(otherwise)
                yield "}"
            case Break():
                yield "break;"
            case Check(index, limit):
                yield (f"if ((u64){self._operand(index)} >="
                       f" {self._expr(limit)}) out_of_range();")
            case Swap(first, second):
                yield f"SWAP({self._name(first)}, {self._name(second)});"
            case Fill(target, count, byte):
                yield (f"memset(&{self._expr(target)}, {byte},"
                       f" {self._bytes(count, target)});")
            case Copy(function, target, source, count):
                yield (f"{function}(&{self._expr(target)},"
                       f" &{self._expr(source)},"
                       f" {self._bytes(count, target)});")

    def _block(self, block: Block) -> Iterator[str]:
        known = len(self._scope)
        calls = (Kind.CALLS in self._program.kinds
                 and any(isinstance(each, Loop) for each in block))
        for statement in block:
            if (calls and isinstance(statement, Assign)
                    and isinstance(statement.target, Access)):
                yield f"  if (peek(&{self._expr(statement.target)}, &state))"
            yield from _indent(self._statement(statement))
        del self._scope[known:]

    def _declare(self, array: Array) -> str:
        element = array.type.name + (f"x{array.members}" * bool(array.members))
        name = "restrict " * (array.name in self._program.restrict) + array.name
        extents = "".join(f"[{self._expr(e)}]" for e in array.extents)
        return {
            Layout.FLAT: f"{element} *{name}",
            Layout.NESTED: f"{element} (*{name}){extents}",
            Layout.ROWS: f"{element} **{name}",
            Layout.LOCAL: f"{element} {array.name}{extents} = {{0}}",
        }[array.layout]

    def _locals(self, arrays: Iterable[Array],
                scalars: Iterable[Scalar]) -> Iterator[str]:
        for (type, values), name in self._tables.items():
            items = ", ".join(_literal(Const(v, type)) for v in values)
            yield f"static const {type.name} {name}[] = {{{items}}};"
        if Kind.CALLS in self._program.kinds:
            yield "u64 state = 1;"
        for array in arrays:
            yield f"{self._declare(array)};"
        for scalar in scalars:
            start = "{1}" if scalar.type.lanes else "1"
            yield f"{scalar.type.name} {scalar.name} = {start};"

    def _heads(self) -> tuple[str, str]:
        """What stands before the names of the kernel and of its caller."""
        program = self._program
        kernel = (_attributes(program.attributes)
                  + f"{program.specifiers} ".lstrip())
        # Inlining and the passing of vectors need the same target in both.
        caller = _attributes([a for a in program.attributes
                              if a.startswith("target(")])
        if "inline" in program.specifiers:
            return kernel + "void", caller + "static KERNEL"
        if "target_clones" in kernel:  # Which rules out noinline.
            return kernel + "void", caller + "CALLER"
        return kernel + "KERNEL", caller + "CALLER"

    def lines(self) -> Iterator[str]:
        program = self._program
        arguments = [
            *((p.name, f"{p.type.name} {p.name}", f"params[{n}]")
              for n, p in enumerate(program.params)),
            *((a.name, self._declare(a), f"arrays[{n}]")
              for n, a in enumerate(program.passed_arrays)),
            *((v.name, f"{v.type.name} {v.name}", _vector(v))
              for v in dict.fromkeys(n for n in self._nodes
                                     if isinstance(n, Argument)))]
        members = [a for a in arguments if a[0] in program.in_struct]
        direct = [a[1:] for a in arguments if a not in members]
        if members:
            struct = f"struct args_{program.seed}"
            yield f"{struct} {{ {' '.join(m[1] + ';' for m in members)} }};"
            values = ", ".join(m[2] for m in members)
            direct.append((f"{struct} *args", f"&({struct}){{{values}}}"))

        formals = ", ".join(formal for formal, _ in direct) or "void"
        kernel, caller = self._heads()
        local = [a for a in program.arrays if a.layout is Layout.LOCAL]
        self._scope = [
            *((a[1], a[0]) for a in arguments[:len(program.params)
                                              + len(program.passed_arrays)]
              if a not in members),
            *((f"{a.type.name} *{a.name}", a.name) for a in local),
            *[(direct[-1][0], "args") for _ in members[:1]]]
        body = list(self._block(program.body))
        yield from self._routines
        yield f"{kernel} {program.name}({formals}) {{"
        yield from _indent(self._locals(local, dict.fromkeys(
            n for n in self._nodes if isinstance(n, Scalar))))
        yield from body
        yield "}"
        yield f"{caller} {program.caller}(const i64 *params, void **arrays) {{"
        yield f"  {program.name}({', '.join(value for _, value in direct)});"
        yield "}"


def kernel_source(program: Program) -> str:
    return "\n".join(_Printer(program).lines())
