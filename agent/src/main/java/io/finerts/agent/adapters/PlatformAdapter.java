package io.finerts.agent.adapters;

import io.finerts.agent.frameworks.Adapter;
import io.finerts.agent.frameworks.Node;
import io.finerts.agent.record.Recorder;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/** Adds a listener and a filter to every launcher of the JUnit Platform. */
public final class PlatformAdapter implements Adapter, PostDiscoveryFilter {
  private final PlatformListener listener = new PlatformListener();
  private Field descriptorOfTask;
  private boolean filtersEachRequest;

  public PlatformAdapter() {}

  @Override
  public Object enter(String event, Object self, Object first) throws ReflectiveOperationException {
    if (event.equals("prepare")) {
      // The test instance is built, and conditions are checked, before any listener is told.
      if (descriptorOfTask == null) {
        Field field = self.getClass().getDeclaredField("testDescriptor");
        field.setAccessible(true);
        descriptorOfTask = field;
      }
      listener.prepare(((TestDescriptor) descriptorOfTask.get(self)).getUniqueId().toString());
    } else if (event.equals("request")) {
      if (filtersEachRequest) {
        ((LauncherDiscoveryRequestBuilder) self).filters(this);
      }
    } else if (!Recorder.isTesting()) {
      LauncherConfig.Builder builder = (LauncherConfig.Builder) self;
      builder.addTestExecutionListeners(listener);
      try {
        builder.addPostDiscoveryFilters(this);
      } catch (NoSuchMethodError before17) {
        filtersEachRequest = true;
      }
    }
    return null;
  }

  @Override
  public void exit(String event, Object entered, Object result) {}

  @Override
  public FilterResult apply(TestDescriptor descriptor) {
    if (Recorder.isTesting() || descriptor.isRoot()) {
      return FilterResult.included(null);
    }
    if (descriptor.getChildren().isEmpty()) {
      return FilterResult.includedIf(!isLeftOut(descriptor));
    }
    // An emptied suite would fail for want of tests, so it has to go as a whole.
    if (typeOf(descriptor).equals("suite")
        && isLeftOut(descriptor)) {
      descriptor.removeFromHierarchy();
    }
    return FilterResult.included(null);
  }

  private static String typeOf(TestDescriptor descriptor) {
    List<UniqueId.Segment> segments = descriptor.getUniqueId().getSegments();
    return segments.get(segments.size() - 1).getType();
  }

  private static boolean isLeftOut(TestDescriptor descriptor) {
    if (!descriptor.getChildren().isEmpty()) {
      for (TestDescriptor child : descriptor.getChildren()) {
        if (!isLeftOut(child)) {
          return false;
        }
      }
      return true;
    }
    Deque<TestDescriptor> path = new ArrayDeque<>();
    for (TestDescriptor step = descriptor; step != null; step = step.getParent().orElse(null)) {
      path.push(step);
    }
    Position position = Position.TOP;
    for (TestDescriptor step : path) {
      position =
          position.below(step.getSource().orElse(null), step.isTest(), step.getDisplayName());
    }
    return position.test == null
        ? typeOf(descriptor).equals("engine")
        : Node.leaveOut(position.test, position.root);
  }
}
