package io.finerts.agent.calls;

import java.io.File;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Evaluates a value, given as words in prefix order. finerts/usage/testing/worker.py writes them. */
final class Values {
  private final ClassLoader library;
  private final Path scratch;
  private final Map<String, MethodHandle> handles = new HashMap<>();

  /** Thrown where Java code would not have compiled or linked, so that the case says nothing. */
  static final class Unusable extends Error {
    private static final long serialVersionUID = 1;
  }

  Values(ClassLoader library, Path scratch) {
    this.library = library;
    this.scratch = scratch;
  }

  Object read(Iterator<String> words, List<Object> variables) throws Throwable {
    String kind = words.next();
    switch (kind) {
      case "null":
        return null;
      case "ref":
        return variables.get(Integer.parseInt(words.next()));
      case "class":
        return type(words.next());
      case "string":
        return text(words.next());
      case "array":
        Class<?> element = type(words.next());
        Object array = Array.newInstance(element, Integer.parseInt(words.next()));
        for (int i = 0; i < Array.getLength(array); i++) {
          Array.set(array, i, read(words, variables));
        }
        return array;
      case "make":
        MethodHandle handle = handle(words.next());
        Object[] arguments = new Object[handle.type().parameterCount()];
        for (int i = 0; i < arguments.length; i++) {
          arguments[i] = read(words, variables);
          Class<?> wanted = handle.type().parameterType(i);
          if (arguments[i] != null && !wanted.isPrimitive() && !wanted.isInstance(arguments[i])) {
            throw new Unusable();
          }
        }
        return handle.invokeWithArguments(arguments);
      case "lambda":
        return lambda(words, variables);
      case "folder":
        return folder();
      case "file":
        String content = (String) read(words, variables);
        File file = new File(folder(), content == null ? "missing.txt" : "text.txt");
        if (content != null) {
          Files.write(file.toPath(), content.getBytes(StandardCharsets.UTF_8));
        }
        return file;
      default:
        return primitive(kind.charAt(0), words.next());
    }
  }

  private static Object primitive(char type, String text) {
    switch (type) {
      case 'Z':
        return text.equals("1");
      case 'B':
        return Byte.valueOf(text);
      case 'C':
        return (char) Integer.parseInt(text);
      case 'S':
        return Short.valueOf(text);
      case 'I':
        return Integer.valueOf(text);
      case 'J':
        return Long.valueOf(text);
      case 'F':
        return Float.valueOf(text);
      default:
        return Double.valueOf(text);
    }
  }

  /** Four hexadecimal digits a character. It is interned, as a literal would be. */
  private static String text(String digits) {
    char[] characters = new char[digits.length() / 4];
    for (int i = 0; i < characters.length; i++) {
      characters[i] = (char) Integer.parseInt(digits.substring(4 * i, 4 * i + 4), 16);
    }
    return new String(characters).intern();
  }

  /** Its default methods are not run, so a case that needs one is of no use. */
  private Object lambda(Iterator<String> words, List<Object> variables) throws Throwable {
    Class<?> type = type(words.next());
    boolean echoes = words.next().equals("echo");
    Object result = echoes ? null : read(words, variables);
    Object identity = new Object();
    return Proxy.newProxyInstance(
        library,
        new Class<?>[] {type},
        (self, method, arguments) -> {
          if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals") ? self == arguments[0] : method.invoke(identity);
          }
          if (method.isDefault()) {
            Guard.tripped = true;
            throw new Unusable();
          }
          return echoes ? arguments[0] : result;
        });
  }

  private File folder() throws Exception {
    if (Guard.folder == null) {
      Guard.folder = scratch.resolve("case-" + System.nanoTime());
      Files.createDirectory(Guard.folder);
    }
    return Guard.folder.toFile();
  }

  Class<?> type(String descriptor) {
    return signature("()" + descriptor).returnType();
  }

  private MethodType signature(String descriptor) {
    try {
      return MethodType.fromMethodDescriptorString(descriptor, library);
    } catch (TypeNotPresentException | LinkageError missing) {
      throw new Unusable();
    }
  }

  /** A member is {@code how,owner,name,descriptor}. */
  MethodHandle handle(String member) {
    MethodHandle handle = handles.get(member);
    if (handle == null) {
      try {
        handle = find(member.split(",")).asFixedArity();
      } catch (ReflectiveOperationException | LinkageError missing) {
        throw new Unusable();
      }
      handles.put(member, handle);
    }
    return handle;
  }

  private MethodHandle find(String[] parts) throws ReflectiveOperationException {
    MethodHandles.Lookup lookup = MethodHandles.publicLookup();
    Class<?> owner = Class.forName(parts[1], false, library);
    switch (parts[0]) {
      case "new":
        return lookup.findConstructor(owner, signature(parts[3]));
      case "static":
        return lookup.findStatic(owner, parts[2], signature(parts[3]));
      case "call":
        return lookup.findVirtual(owner, parts[2], signature(parts[3]));
      case "constant":
        return lookup.findStaticGetter(owner, parts[2], type(parts[3]));
      default:
        return lookup.findGetter(owner, parts[2], type(parts[3]));
    }
  }
}
