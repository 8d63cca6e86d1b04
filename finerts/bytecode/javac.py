"""The JDK's compiler, run in this process's JVM."""

from finerts.bytecode.jvm import java_class


def javac(arguments: list[str]) -> tuple[bool, str]:
    """Whether it succeeded, and what it printed."""
    out = java_class("java.io.StringWriter")()
    writer = java_class("java.io.PrintWriter")(out)
    status = java_class("com.sun.tools.javac.Main").compile(arguments, writer)
    writer.flush()
    return status == 0, str(out.toString())


def supported_annotations(path: list[str], processors: list[str]) -> list[str] | None:
    """What these processors ask for. None if one of them will not say."""
    urls = [java_class("java.io.File")(entry).toURI().toURL() for entry in path]
    loader = java_class("java.net.URLClassLoader")(urls)
    try:
        made = (loader.loadClass(name).getConstructor().newInstance() for name in processors)
        return [str(name) for each in made for name in each.getSupportedAnnotationTypes()]
    except java_class("java.lang.Throwable"):
        return None
    finally:
        loader.close()
