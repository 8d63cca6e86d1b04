"""A method's control and data flow.

ASM prints a class in one call, and its analyser is asked only about the instructions of interest.
"""

import re
from functools import cached_property
from typing import Any

from finerts.bytecode.jvm import java_class
from finerts.bytecode.summarise import printed
from finerts.facts.usage import Value

_SKIP_FRAMES = 4
_NODE = re.compile(
    r"^ {3,4}(?!TRYCATCH|LOCALVAR|MAX[SL])(L\d+$|[A-Z][A-Z_0-9]+.*(?:\n {6}.*)*)", re.MULTILINE
)
_LOAD, _LABEL = re.compile(r"[AILFD]LOAD (\d+)"), re.compile(r"\bL\d+$", re.MULTILINE)
_PASSES_ON = re.compile(r"[AILFD]STORE |DUP$|DUP_X|CHECKCAST")
_SMALL = re.compile(r"([ILFD])CONST_(M?\d)|[BS]IPUSH (-?\d+)")
_ENDS = re.compile(r"[AILFD]?RETURN|ATHROW|GOTO|\w+SWITCH")
_KINDS = {"String": "string", "Integer": "I", "Long": "J", "Float": "F", "Double": "D"}
_MOST_NODES = 6000


class ClassFlow:
    def __init__(self, data: bytes) -> None:
        """The JVM must have been started. Raises `ValueError` if ASM cannot read the class."""
        try:
            reader = java_class("io.finerts.asm.ClassReader")(data, 0, len(data))
            self.node = java_class("io.finerts.asm.tree.ClassNode")()
            reader.accept(self.node, _SKIP_FRAMES)
            header, *texts = printed(reader, _SKIP_FRAMES)
        except java_class("java.lang.RuntimeException") as error:
            raise ValueError(str(error)) from error
        self.supertypes = re.findall(
            r"[\w$]+(?:/[\w$]+)+", header.partition(" {\n")[0].split("\n")[-1]
        )
        methods = zip(self.node.methods.toArray(), texts[self.node.fields.size() :], strict=True)
        self.methods = {f"{m.name}{m.desc}": MethodFlow(self.node, m, t) for m, t in methods}

    def field_constants(self) -> dict[str, Value]:
        values = ((str(each.name), _constant(each.value)) for each in self.node.fields.toArray())
        return {name: value for name, value in values if value}


class MethodFlow:
    """An instruction is known by its place in `code`, which has labels and line numbers too."""

    def __init__(self, owner: Any, method: Any, text: str) -> None:
        self._owner, self._method, self.text = owner, method, text

    @cached_property
    def code(self) -> list[str]:
        code = _NODE.findall(self.text)
        return code if len(code) == self._method.instructions.size() < _MOST_NODES else []

    @cached_property
    def _frames(self) -> Any:
        analysis = "io.finerts.asm.tree.analysis."
        analyser = java_class(f"{analysis}Analyzer")(java_class(f"{analysis}SourceInterpreter")())
        try:
            return analyser.analyze(self._owner.name, self._method)
        except java_class(f"{analysis}AnalyzerException"):
            return [None] * len(self.code)

    def operands(self, at: int, count: int) -> list[list[int]]:
        """For each, the instructions that can have made it. `-1 - slot` stands for a parameter."""
        if (frame := self._frames[at] if count else None) is None:
            return [[]] * count
        top = frame.getStackSize()
        return [self._makers(frame.getStack(n), set()) for n in range(top - count, top)]

    def _makers(self, value: Any, seen: set[int]) -> list[int]:
        found = []
        for at in sorted(set(map(self._method.instructions.indexOf, value.insns.toArray())) - seen):
            seen.add(at := int(at))
            frame, load = self._frames[at], _LOAD.fullmatch(self.code[at])
            if load:
                local = frame.getLocal(int(load[1]))
                found += [-1 - int(load[1])] if local.insns.isEmpty() else self._makers(local, seen)
            elif _PASSES_ON.match(self.code[at]) and frame.getStackSize():
                found += self._makers(frame.getStack(frame.getStackSize() - 1), seen)
            else:
                found.append(self._constructors.get(at, at))
        return found

    @cached_property
    def _constructors(self) -> dict[int, int]:
        """For each `new`, the call of its constructor."""
        found, waiting = {}, []
        for at, line in enumerate(self.code):
            if line.startswith("NEW "):
                waiting.append(at)
            elif waiting and line.startswith("INVOKESPECIAL") and ".<init> " in line:
                found[waiting.pop()] = at
        return found

    def is_new(self, at: int) -> bool:
        """As opposed to a call of `super` or `this`."""
        return at in self._constructors.values()

    def constant(self, at: int) -> Value | None:
        line = self.code[at]
        if line.startswith("LDC "):
            return _constant(self._method.instructions.get(at).cst)
        if small := _SMALL.fullmatch(line):
            number, kind = int((small[2] or small[3]).replace("M", "-")), (small[1] or "I")
            return (kind, f"{number}.0") if kind in "FD" else (kind.replace("L", "J"), number)
        return ("null",) if line == "ACONST_NULL" else None

    def constants(self) -> list[Value]:
        keys = re.findall(r"^ {6}(-?\d+): L", self.text, re.MULTILINE)
        found = filter(None, map(self.constant, range(len(self.code))))
        return [*found, *(("I", int(key)) for key in keys)]

    def line_of(self, at: int) -> int:
        lines = (self.code[n] for n in range(at, -1, -1) if self.code[n].startswith("LINENUMBER"))
        return int(next(lines, "- 0").split()[1])

    @cached_property
    def _jumps(self) -> dict[int, list[int]]:
        labels = {line: at for at, line in enumerate(self.code) if _LABEL.fullmatch(line)}
        jumps = (each for each in enumerate(self.code) if re.match(r"IF|GOTO|\w+SWITCH", each[1]))
        return {at: [labels[name] for name in _LABEL.findall(line)] for at, line in jumps}

    def is_in_loop(self, at: int) -> bool:
        return any(
            target <= at <= end for end, targets in self._jumps.items() for target in targets
        )

    @cached_property
    def reaches(self) -> list[int]:
        """For each instruction, a bit for each that can follow it. A loop is passed once."""
        found = [0] * (len(self.code) + 1)
        for at in reversed(range(len(self.code))):
            targets = self._jumps.get(at, ())
            onward = [target for target in targets if target > at]
            if len(onward) < len(targets) or not _ENDS.match(self.code[at]):
                onward.append(at + 1)
            for target in onward:
                found[at] |= found[target] | 1 << target
        return found


def _constant(value: Any) -> Value | None:
    if value is None:
        return None
    name = str(java_class("java.lang.Object").getClass(value).getSimpleName())
    if name == "Type":
        return ("class", str(value.getDescriptor())) if value.getSort() < value.METHOD else None
    if name == "String":
        # JPype's own conversion refuses half of a surrogate pair.
        return "string", "".join(map(chr, map(int, value.chars().toArray())))
    kind = _KINDS.get(name)
    return (kind, int(value) if kind in "IJ" else str(value.toString())) if kind else None
