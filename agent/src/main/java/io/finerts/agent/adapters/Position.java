package io.finerts.agent.adapters;

import io.finerts.agent.frameworks.Node;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;

/**
 * Where a node of the Platform's tree stands. The unit is the topmost node that has a method: the
 * invocations of a parameterized, repeated or dynamic test are all the same test.
 */
final class Position {
  static final Position TOP = new Position("", "", null);

  final String root;
  final String className;

  /** Null above the tests. */
  final String test;

  private Position(String root, String className, String test) {
    this.root = root;
    this.className = className;
    this.test = test;
  }

  Position below(TestSource source, boolean isTest, String displayName) {
    if (test != null) {
      return this;
    }
    String type = className;
    String method = isTest ? displayName : null;
    if (source instanceof MethodSource) {
      method = ((MethodSource) source).getMethodName();
      type = ((MethodSource) source).getClassName();
    } else if (source instanceof ClassSource) {
      type = ((ClassSource) source).getClassName();
    }
    String top = root.isEmpty() ? type : root;
    return new Position(top, type, method == null ? null : Node.testId(type, method, top));
  }
}
