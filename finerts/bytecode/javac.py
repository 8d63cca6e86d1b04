"""The JDK's compiler, run in this process's JVM."""

from finerts.bytecode.jvm import java_class


def javac(arguments: list[str]) -> tuple[bool, str]:
    """Whether it succeeded, and what it printed."""
    out = java_class("java.io.StringWriter")()
    writer = java_class("java.io.PrintWriter")(out)
    status = java_class("com.sun.tools.javac.Main").compile(arguments, writer)
    writer.flush()
    return status == 0, str(out.toString())
