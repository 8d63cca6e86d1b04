package io.finerts.maven;

import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.InputLocation;
import org.apache.maven.model.Model;
import org.apache.maven.model.io.xpp3.MavenXpp3Writer;
import org.apache.maven.project.DefaultDependencyResolutionRequest;
import org.apache.maven.project.DependencyResolutionException;
import org.apache.maven.project.DependencyResolutionRequest;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;

/** Each module's dependencies, and where their versions are written. */
final class Modules {
  private Modules() {}

  static List<Object> describe(MavenSession session, ProjectDependenciesResolver resolver)
      throws DependencyResolutionException, IOException {
    Set<String> own = new HashSet<>();
    for (MavenProject project : session.getAllProjects()) {
      own.add(project.getGroupId() + ':' + project.getArtifactId());
    }
    List<Object> modules = new ArrayList<>();
    for (MavenProject project : session.getProjects()) {
      List<Object> poms = new ArrayList<>();
      for (MavenProject step = project; step != null; step = step.getParent()) {
        poms.add(
            Arrays.asList(
                step.getGroupId(), step.getArtifactId(), step.getVersion(), step.getFile()));
      }
      List<Object> declared = new ArrayList<>();
      for (Dependency each : project.getDependencies()) {
        if (!own.contains(each.getGroupId() + ':' + each.getArtifactId())) {
          declared.add(describe(each));
        }
      }
      DependencyResolutionRequest request =
          new DefaultDependencyResolutionRequest(project, session.getRepositorySession());
      request.setResolutionFilter(
          (node, parents) ->
              node.getArtifact() == null
                  || !own.contains(
                      node.getArtifact().getGroupId() + ':' + node.getArtifact().getArtifactId()));
      modules.add(
          Messages.of(
              "folder", project.getBasedir(),
              "buildFolder", project.getBuild().getDirectory(),
              "poms", poms,
              "properties", project.getProperties(),
              "declared", declared,
              "build", buildOf(project),
              "artifacts", Artifacts.below(resolver.resolve(request).getDependencyGraph())));
    }
    return modules;
  }

  private static Object describe(Dependency dependency) {
    InputLocation place = dependency.getLocation("version");
    boolean known = place != null && place.getSource() != null;
    return Messages.of(
        "artifact",
        Arrays.asList(dependency.getGroupId(), dependency.getArtifactId(), dependency.getVersion()),
        "file", known ? place.getSource().getLocation() : null,
        "line", known ? place.getLineNumber() : 0,
        "column", known ? place.getColumnNumber() : 0);
  }

  /** The plugins and their settings, with every property filled in. */
  private static String buildOf(MavenProject project) throws IOException {
    Model model = new Model();
    model.setBuild(project.getBuild());
    StringWriter text = new StringWriter();
    new MavenXpp3Writer().write(text, model);
    return text.toString();
  }
}
