"""Ordinary and edge values of the JDK's types."""

from finerts.facts.usage import NULL, OBJECT, STRING, Member, Value, descriptor_of

BOXES = {
    descriptor_of(f"java.lang.{name}"): letter
    for letter, name in zip(
        "ZBCSIJFD",
        ["Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double"],
        strict=True,
    )
}
BITS = {"B": 8, "S": 16, "I": 32, "J": 64}
ORDINARY: dict[str, list[Value]] = {
    "Z": [("Z", 1), ("Z", 0)],
    "C": [("C", ord(each)) for each in "a,1 "],
    **{kind: [(kind, n) for n in (1, 2, 0, 3, 10)] for kind in BITS},
    **{kind: [(kind, text) for text in ("1.5", "0.5", "2.0")] for kind in "FD"},
    STRING: [("string", text) for text in ("abc", "a,b", "Hello World", "12", "b")],
}
_FRACTIONS = ("0.0", "-0.0", "-1.5", "0.1", "1.0E10", "1.0E-5", "NaN", "Infinity", "-Infinity")
NUMERALS = (
    *("0", "1", "-1", "+1", "0.0", "-0", "1.1", "1.", ".5", "010", "0x1F", "1e3", "1E-400", "1L"),
    *("2147483648", "9223372036854775808", "1.10000000000000000001", "NaN"),
)  # fmt: skip
_TEXTS = (
    *("", " ", "a", "A", "aa", "\t", "\n", "\r\n", "\0", "true", "null", "y", "é", "ß", "İ"),
    *("中", "😀", "\u00a0", "\u2028", "a b", " a ", "a,,b", "/", "//", "\\", ".", "..", "../a"),
    *("a/b.txt", "C:\\a", '"', "'", "<a>", "&amp;", "%", "%20", "${a}", "#", "-", "=", ":", "{}"),
    *("[]", "[1,2]", '{"a":1}', "2020-02-29", "yyyy-MM-dd", "http://example.org/a?b=c", "YWJj"),
    *("a@example.org", "UTF-8"),
)
EDGES: dict[str, list[Value]] = {
    "Z": ORDINARY["Z"],
    "C": [("C", n) for n in (0, 9, 10, 34, 48, 65, 92, 127, 160, 233, 0x4E2D, 0xD800, 0xFFFF)],
    **{
        kind: [(kind, n) for n in (0, -1, -2, 7, 64, 100, 2 ** (bits - 1) - 1, -(2 ** (bits - 1)))]
        for kind, bits in BITS.items()
    },
    **{kind: [(kind, text) for text in _FRACTIONS] for kind in "FD"},
    STRING: [("string", text) for text in (*_TEXTS, *NUMERALS)],
}


def _make(how: str, name: str, descriptor: str, *inputs: Value) -> Value:
    """A name is within `java.`, and in a descriptor `~` stands for `Ljava/`."""
    owner, _, simple = f"java.{name}".partition("#")
    member = Member(how, owner, simple or "<init>", descriptor.replace("~", "Ljava/"))
    return "make", member, inputs or tuple(("any", kind) for kind in member.inputs)


def _constants(owner: str, names: str, kind: str = "") -> list[Value]:
    descriptor = descriptor_of(f"java.{kind or owner}")
    return [_make("constant", f"{owner}#{name}", descriptor) for name in names.split()]


_UTF_8 = _constants(
    "nio.charset.StandardCharsets", "UTF_8 ISO_8859_1 UTF_16", "nio.charset.Charset"
)
_ANY_TEXT, _ANY = ("any", STRING), ("any", OBJECT)
BYTES_OF_TEXT = _make(
    "call", "lang.String#getBytes", "(~nio/charset/Charset;)[B", _ANY_TEXT, _UTF_8[0]
)
_LIST = _make("static", "util.Arrays#asList", "([~lang/Object;)~util/List;")
_ARRAY_LIST = _make("new", "util.ArrayList", "(~util/Collection;)V", _LIST)
_SET = _make("new", "util.LinkedHashSet", "(~util/Collection;)V", _LIST)
_PAIR = _make(
    "static",
    "util.Collections#singletonMap",
    "(~lang/Object;~lang/Object;)~util/Map;",
    _ANY_TEXT,
    _ANY,
)
_MAP = _make("new", "util.LinkedHashMap", "(~util/Map;)V", _PAIR)
_FILES = [("file", _ANY_TEXT), ("file", NULL), ("folder",)]
_WRITER, _BUILDER = (
    _make("new", "io.StringWriter", "()V"),
    _make("new", "lang.StringBuilder", "(~lang/String;)V"),
)
_READER, _INPUT = (
    _make("new", "io.StringReader", "(~lang/String;)V"),
    _make("new", "io.ByteArrayInputStream", "([B)V"),
)
_OUTPUT = _make("new", "io.ByteArrayOutputStream", "()V")
_FAILURE = _make("new", "lang.IllegalStateException", "(~lang/String;)V")
_MOMENT = ("J", 1_582_977_600_000)
_SCALARS = [_ANY_TEXT, _ANY_TEXT, ("any", "I"), ("any", "D"), ("any", "Z")]

_BY_NAME: dict[str, list[Value]] = {
    "lang.Object io.Serializable": _SCALARS,
    "lang.Comparable": [("any", "I"), _ANY_TEXT],
    "lang.Number": [("any", "I"), ("any", "D"), ("any", "J")],
    "lang.CharSequence": [_ANY_TEXT],
    "lang.StringBuilder lang.Appendable": [_BUILDER],
    "lang.StringBuffer": [_make("new", "lang.StringBuffer", "(~lang/String;)V")],
    "lang.Class lang.reflect.Type": [
        ("class", each)
        for each in (
            STRING,
            "Ljava/util/concurrent/TimeUnit;",
            *BOXES,
            OBJECT,
            "[I",
            "Ljava/util/ArrayList;",
        )
    ],
    "lang.Enum util.concurrent.TimeUnit": _constants(
        "util.concurrent.TimeUnit", "SECONDS MILLISECONDS DAYS"
    ),
    "lang.Throwable lang.Exception lang.RuntimeException": [_FAILURE],
    "lang.Iterable util.Collection util.List": [_ARRAY_LIST],
    "util.Set": [_SET],
    "util.Iterator": [_make("call", "util.List#iterator", "()~util/Iterator;", _LIST)],
    "util.Map": [_MAP, _make("new", "util.LinkedHashMap", "()V")],
    "util.Map$Entry": [
        _make("new", "util.AbstractMap$SimpleEntry", "(~lang/Object;~lang/Object;)V")
    ],
    "util.stream.Stream": [_make("call", "util.List#stream", "()~util/stream/Stream;", _LIST)],
    "lang.reflect.Method": [
        _make(
            "call",
            "lang.Class#getMethod",
            "(~lang/String;[~lang/Class;)~lang/reflect/Method;",
            ("class", OBJECT),
            ("string", "equals"),
            ("array", "Ljava/lang/Class;", (("class", OBJECT),)),
        )
    ],
    "util.Properties": [_make("new", "util.Properties", "()V")],
    "util.Optional": [
        _make("static", "util.Optional#ofNullable", "(~lang/Object;)~util/Optional;")
    ],
    "util.Comparator": [_make("static", "util.Collections#reverseOrder", "()~util/Comparator;")],
    "util.Locale": _constants("util.Locale", "ENGLISH GERMANY ROOT"),
    "util.TimeZone": [
        _make(
            "static",
            "util.TimeZone#getTimeZone",
            "(~lang/String;)~util/TimeZone;",
            ("string", "UTC"),
        )
    ],
    "util.Date": [_make("new", "util.Date", "(J)V", _MOMENT)],
    "util.Calendar": [
        _make("new", "util.GregorianCalendar", "(III)V", ("I", 2020), ("I", 1), ("I", 29))
    ],
    "util.Random": [_make("new", "util.Random", "(J)V")],
    "util.regex.Pattern": [
        _make("static", "util.regex.Pattern#compile", "(~lang/String;)~util/regex/Pattern;")
    ],
    "time.Duration": [_make("static", "time.Duration#ofMillis", "(J)~time/Duration;")],
    "time.Instant": [_make("static", "time.Instant#ofEpochMilli", "(J)~time/Instant;", _MOMENT)],
    "math.BigDecimal": [_make("new", "math.BigDecimal", "(~lang/String;)V", ("string", "1.50"))],
    "math.BigInteger": [_make("static", "math.BigInteger#valueOf", "(J)~math/BigInteger;")],
    "math.RoundingMode": _constants("math.RoundingMode", "HALF_UP FLOOR CEILING"),
    "net.URI": [
        _make("static", "net.URI#create", "(~lang/String;)~net/URI;", ("string", "a/b?c=d"))
    ],
    "nio.charset.Charset": _UTF_8,
    "nio.ByteBuffer": [_make("static", "nio.ByteBuffer#wrap", "([B)~nio/ByteBuffer;")],
    "nio.file.Path": [_make("call", "io.File#toPath", "()~nio/file/Path;")],
    "io.File": _FILES,
    "io.Reader lang.Readable": [_READER],
    "io.InputStream io.Closeable lang.AutoCloseable": [_INPUT],
    "io.Writer": [_WRITER],
    "io.OutputStream": [_OUTPUT],
}
TEMPLATES = {
    descriptor_of(f"java.{n}"): its for names, its in _BY_NAME.items() for n in names.split()
}
TEMPLATES["[B"] = [BYTES_OF_TEXT]
TEMPLATES["[C"] = [_make("call", "lang.String#toCharArray", "()[C")]

FUNCTIONS = {
    descriptor_of(f"java.{name}"): types
    for name, types in {
        "lang.Runnable": ("V",),
        "util.concurrent.Callable": (OBJECT,),
        "util.concurrent.Executor": (OBJECT, "V"),
        "util.function.Supplier": (OBJECT,),
        "util.function.Consumer": (OBJECT, "V"),
        "util.function.BiConsumer": (OBJECT, OBJECT, "V"),
        "util.function.Function": (OBJECT, OBJECT),
        "util.function.UnaryOperator": (OBJECT, OBJECT),
        "util.function.BiFunction": (OBJECT, OBJECT, OBJECT),
        "util.function.BinaryOperator": (OBJECT, OBJECT, OBJECT),
        "util.function.Predicate": (OBJECT, "Z"),
    }.items()
}
"""The parameters and result of the JDK's interfaces for lambdas."""
