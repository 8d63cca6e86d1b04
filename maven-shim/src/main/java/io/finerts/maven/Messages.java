package io.finerts.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.model.Resource;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Describes the build to Python. */
final class Messages {
  private Messages() {}

  static Map<String, Object> of(Object... keysAndValues) {
    Map<String, Object> message = new LinkedHashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      message.put((String) keysAndValues[i], keysAndValues[i + 1]);
    }
    return message;
  }

  static Map<String, Object> session(MavenSession session) {
    List<Object> modules = new ArrayList<>();
    for (MavenProject project : session.getProjects()) {
      List<Object> poms = new ArrayList<>();
      for (MavenProject step = project; step != null; step = step.getParent()) {
        poms.add(
            step.getFile() != null
                ? step.getFile()
                : Arrays.asList(step.getGroupId(), step.getArtifactId(), step.getVersion()));
      }
      List<Object> executions = new ArrayList<>();
      for (Plugin plugin : project.getBuildPlugins()) {
        for (PluginExecution bound : plugin.getExecutions()) {
          for (String goal : bound.getGoals()) {
            executions.add(
                Arrays.asList(plugin.getArtifactId(), goal, bound.getId(), bound.getPhase()));
          }
        }
      }
      modules.add(
          of(
              "folder", project.getBasedir(),
              "buildFolder", project.getBuild().getDirectory(),
              "executions", executions,
              "switches", switches(project.getProperties()),
              "poms", poms));
    }
    return of(
        "kind", "session",
        "modules", modules,
        "goals", session.getGoals(),
        "switches", switches(session.getSystemProperties()),
        "workingFolder", System.getProperty("user.dir"),
        "javaHome", System.getProperty("java.home"),
        "mavenHome", System.getProperty("maven.home"),
        "repository", session.getLocalRepository().getBasedir(),
        "settings", session.getRequest().getUserSettingsFile(),
        "userProperties", session.getUserProperties());
  }

  private static Map<Object, Object> switches(Properties all) {
    Map<Object, Object> some = new LinkedHashMap<>(all);
    some.keySet().removeIf(name -> !name.toString().matches("(finerts|ekstazi|jacoco)\\..*"));
    return some;
  }

  static Map<String, Object> mojo(String kind, MavenProject project, MojoExecution execution) {
    return of(
        "kind", kind,
        "folder", project.getBasedir(),
        "plugin", execution.getArtifactId(),
        "version", execution.getVersion(),
        "goal", execution.getGoal(),
        "execution", execution.getExecutionId());
  }

  /** The parameters that the pom or a property gave a value, as opposed to their defaults. */
  static Map<String, Object> configured(MavenSession session, MojoExecution execution)
      throws ExpressionEvaluationException {
    PluginParameterExpressionEvaluator evaluator =
        new PluginParameterExpressionEvaluator(session, execution);
    Map<String, Object> given = new LinkedHashMap<>();
    for (Xpp3Dom parameter : execution.getConfiguration().getChildren()) {
      Object value =
          parameter.getChildCount() > 0
              ? parameter.toString()
              : evaluator.evaluate(parameter.getValue());
      if (value instanceof String) {
        given.put(parameter.getName(), value);
      }
    }
    return given;
  }

  /** The module's source folders, and every value and attribute that the pom gives the mojo. */
  static List<Object> values(MavenSession session, MavenProject project, MojoExecution execution) {
    List<Object> values = new ArrayList<>(project.getCompileSourceRoots());
    values.addAll(project.getTestCompileSourceRoots());
    PluginParameterExpressionEvaluator evaluator =
        new PluginParameterExpressionEvaluator(session, execution);
    for (String text : texts(execution.getConfiguration(), new ArrayList<>())) {
      try {
        Object value = evaluator.evaluate(text);
        values.add(value instanceof File ? value.toString() : value instanceof String ? value : text);
      } catch (ExpressionEvaluationException notMeantForMaven) {
        values.add(text);
      }
    }
    return values;
  }

  private static List<String> texts(Xpp3Dom element, List<String> found) {
    found.add(element.getValue() == null ? "" : element.getValue());
    for (String name : element.getAttributeNames()) {
      if (!name.equals("default-value")) {
        found.add(element.getAttribute(name));
      }
    }
    for (Xpp3Dom child : element.getChildren()) {
      texts(child, found);
    }
    return found;
  }

  static List<Object> resources(Object resources) {
    List<Object> described = new ArrayList<>();
    for (Object item : resources instanceof List ? (List<?>) resources : new ArrayList<>()) {
      if (item instanceof Resource) {
        Resource resource = (Resource) item;
        described.add(
            of(
                "directory", resource.getDirectory(),
                "targetPath", resource.getTargetPath(),
                "filtering", resource.isFiltering(),
                "includes", resource.getIncludes(),
                "excludes", resource.getExcludes()));
      }
    }
    return described;
  }
}
