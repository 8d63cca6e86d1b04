package io.finerts.agent.frameworks;

/** The part of a hook that is compiled against a test framework, and loaded beside it. */
public interface Adapter {
  Object enter(String event, Object self, Object first) throws Exception;

  void exit(String event, Object entered, Object result) throws Exception;
}
