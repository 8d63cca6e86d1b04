package io.finerts.maven;

import java.util.Map;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.execution.ExecutionEvent;

/** Tells Python when the build starts and ends, and how each mojo ended. */
@Named("finerts")
@Singleton
public final class BuildSpy extends AbstractEventSpy {
  public BuildSpy() {}

  @Override
  public void onEvent(Object any) {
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
