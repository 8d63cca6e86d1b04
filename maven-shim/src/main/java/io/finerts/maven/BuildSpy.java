package io.finerts.maven;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.execution.ExecutionEvent;
import org.eclipse.aether.RepositoryEvent;
import org.eclipse.aether.metadata.Metadata;

/** Tells Python when the build starts and ends, how each mojo ended, and what Maven looked up. */
@Named("finerts")
@Singleton
public final class BuildSpy extends AbstractEventSpy {
  /** Maven reads metadata only where a version is not fixed: a snapshot, a range, the latest. */
  private final BlockingQueue<Object> lookedUp = new LinkedBlockingQueue<>();

  public BuildSpy() {}

  @Override
  public void onEvent(Object any) {
    if (any instanceof RepositoryEvent
        && ((RepositoryEvent) any).getType() == RepositoryEvent.EventType.METADATA_RESOLVED) {
      Metadata of = ((RepositoryEvent) any).getMetadata();
      lookedUp.add(Arrays.asList(of.getGroupId(), of.getArtifactId(), of.getVersion()));
    }
    if (!(any instanceof ExecutionEvent)) {
      return;
    }
    ExecutionEvent event = (ExecutionEvent) any;
    switch (event.getType()) {
      case SessionStarted:
        Channel.open();
        Channel.ask(Messages.session(event.getSession()));
        break;
      case SessionEnded:
        Channel.close();
        break;
      case MojoSucceeded:
      case MojoFailed:
        Map<String, Object> message =
            Messages.mojo("ended", event.getProject(), event.getMojoExecution());
        message.put("failed", event.getException() != null);
        List<Object> recent = new ArrayList<>();
        lookedUp.drainTo(recent);
        message.put("lookedUp", recent);
        Channel.ask(message);
        break;
      default:
        break;
    }
  }

  @Override
  public void close() {
    Channel.close();
  }
}
