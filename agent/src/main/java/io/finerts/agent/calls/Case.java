package io.finerts.agent.calls;

import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** Runs a few statements, and lists what can be seen: a variable, how it was looked at, and what. */
final class Case {
  private static final int MOST_GETTERS = 6;

  private final Values values;
  private final List<String> getters;
  private final List<Object> variables = new ArrayList<>();
  private final List<Object> atFirst = new ArrayList<>();
  private final List<Object> seen = new ArrayList<>();

  Case(Values values, List<String> getters) {
    this.values = values;
    this.getters = getters;
  }

  /** A statement is how many times it is made, and then the words of a value. */
  List<Object> run(List<String> statements) {
    for (String statement : statements) {
      List<String> words = Arrays.asList(statement.split(" ", -1));
      Object value = null;
      try {
        for (int times = Integer.parseInt(words.get(0)); times > 0; times--) {
          Iterator<String> rest = words.subList(1, words.size()).iterator();
          value = values.read(rest, variables);
        }
      } catch (Throwable thrown) {
        see(variables.size(), "", describe(thrown));
        askGetters(variables.size(), thrown);
        return seen;
      }
      // Looking at a library's object may change it, so that waits until the end.
      atFirst.add(isOfLibrary(value) ? null : look(value));
      see(variables.size(), "", atFirst.get(variables.size()));
      variables.add(value);
    }
    for (int i = variables.size() - 1; i >= 0; i--) {
      Object value = variables.get(i);
      if (variables.subList(i + 1, variables.size()).stream().noneMatch(each -> each == value)
          || !isOfLibrary(value)) {
        Object atLast = look(value);
        see(i, "after", atLast == null || atLast.equals(atFirst.get(i)) ? null : atLast);
        askGetters(i, value);
      }
    }
    return seen;
  }

  private static boolean isOfLibrary(Object value) {
    return value != null
        && value.getClass().getClassLoader() != null
        && !(value instanceof Enum || value.getClass().isArray());
  }

  private void see(int variable, String how, Object what) {
    if (what != null) {
      seen.add(Descriptions.list(variable, how, what));
    }
  }

  private static Object look(Object value) {
    try {
      return Descriptions.of(value);
    } catch (RuntimeException | LinkageError | AssertionError unreadable) {
      return null;
    }
  }

  private static Object describe(Throwable thrown) {
    if (thrown instanceof Values.Unusable || thrown instanceof VirtualMachineError) {
      throw new Values.Unusable();
    }
    return Descriptions.ofThrown(thrown);
  }

  private void askGetters(int variable, Object value) {
    Set<String> asked = new HashSet<>();
    for (String getter : isOfLibrary(value) ? getters : new ArrayList<String>()) {
      MethodHandle handle = values.handle(getter);
      if (handle.type().parameterType(0).isInstance(value)
          && asked.size() < MOST_GETTERS
          && asked.add(getter.split(",")[2])) {
        try {
          see(variable, getter, look(handle.invokeWithArguments(value)));
        } catch (Throwable thrown) {
          see(variable, getter, describe(thrown));
        }
      }
    }
  }
}
