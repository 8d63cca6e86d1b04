package io.finerts.maven;

import java.util.List;
import java.util.Map;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.Toolchain;
import org.apache.maven.toolchain.ToolchainManager;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;

/** Shows Python each configured mojo just before it runs, and sets the fields that it answers. */
@Named("finerts")
@Singleton
public final class MojoListener implements MojoExecutionListener {
  private final ToolchainManager toolchains;

  @Inject
  public MojoListener(ToolchainManager toolchains) {
    this.toolchains = toolchains;
  }

  @Override
  public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
    if (!Channel.isOpen()) {
      return;
    }
    try {
      follow(Channel.ask(describe(event)), event.getMojo());
    } catch (ReflectiveOperationException | ExpressionEvaluationException failure) {
      throw unreadable(failure);
    }
  }

  private Map<String, Object> describe(MojoExecutionEvent event)
      throws ReflectiveOperationException, ExpressionEvaluationException {
    MavenProject project = event.getProject();
    Object mojo = event.getMojo();
    Map<String, Object> message = Messages.mojo("mojo", project, event.getExecution());
    message.put("values", Messages.values(event.getSession(), project, event.getExecution()));
    String plugin = event.getExecution().getArtifactId();
    if (!plugin.matches("maven-(surefire|failsafe|compiler|(remote-)?resources|antrun)-plugin")
        && !plugin.matches("(proguard|copy-rename)-maven-plugin")) {
      return message;
    }
    Map<String, Object> fields = Mojos.fields(mojo);
    Toolchain toolchain = toolchains.getToolchainFromBuildContext("jdk", event.getSession());
    message.put("fields", fields);
    message.put("configured", Messages.configured(event.getSession(), event.getExecution()));
    message.put("toolchain", toolchain == null ? null : toolchain.findTool("java"));
    if (plugin.equals("maven-resources-plugin")) {
      message.put("resources", Messages.resources(fields.get("resources")));
    } else if (fields.containsKey("argLine")) {
      if (fields.get("jdkToolchain") != null) {
        Object own = Mojos.call(mojo, "getToolchain");
        message.put("toolchain", own == null ? null : ((Toolchain) own).findTool("java"));
      }
      message.put("properties", project.getProperties());
      message.put("classPath", testClassPath(mojo));
    }
    return message;
  }

  private static Object testClassPath(Object mojo) throws ReflectiveOperationException {
    Object path = Mojos.call(mojo, "generateTestClasspath");
    if (path == null) {
      return null;
    }
    Object plain = Mojos.call(path, "toClasspath");
    return Mojos.call(plain == null ? path : plain, "getClassPath");
  }

  @Override
  public void afterMojoExecutionSuccess(MojoExecutionEvent event) throws MojoExecutionException {
    String plugin = event.getExecution().getArtifactId();
    if (!Channel.isOpen() || !plugin.matches("maven-(surefire|failsafe|compiler)-plugin")) {
      return;
    }
    try {
      Map<String, Object> message = Messages.mojo("", event.getProject(), event.getExecution());
      if (plugin.equals("maven-compiler-plugin")) {
        // Only now has the plugin worked out its module path.
        message = describe(event);
        message.put("processorPath", Mojos.call(event.getMojo(), "resolveProcessorPathEntries"));
      }
      message.put("kind", "finished");
      // Left-out tests may turn out to read what a test now leaves behind.
      while (follow(Channel.ask(message), event.getMojo())) {
        Mojos.set(event.getMojo(), "includedExcludedTests", null); // Surefire keeps its patterns.
        event.getMojo().execute();
      }
    } catch (MojoFailureException failure) {
      throw new MojoExecutionException(failure.getMessage(), failure);
    } catch (ReflectiveOperationException | ExpressionEvaluationException failure) {
      throw unreadable(failure);
    }
  }

  /** Sets the fields that Python answered, and says whether there were any. */
  private static boolean follow(Map<String, List<String>> answer, Object mojo)
      throws IllegalAccessException {
    for (Map.Entry<String, List<String>> field : answer.entrySet()) {
      // A key is a type, one letter, and then the field's name.
      char type = field.getKey().charAt(0);
      List<String> values = field.getValue();
      Object value =
          type == 'L' ? values : type == 'Z' ? Boolean.valueOf(values.get(0)) : values.get(0);
      Mojos.set(mojo, field.getKey().substring(1), value);
    }
    return !answer.isEmpty();
  }

  private static MojoExecutionException unreadable(Exception failure) {
    return new MojoExecutionException("finerts cannot read this plugin's settings", failure);
  }

  @Override
  public void afterExecutionFailure(MojoExecutionEvent event) {}
}
