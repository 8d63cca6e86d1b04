package io.finerts.maven;

import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.InputLocation;
import org.apache.maven.model.Model;
import org.apache.maven.model.io.xpp3.MavenXpp3Writer;
import org.apache.maven.project.DefaultDependencyResolutionRequest;
import org.apache.maven.project.DefaultProjectBuildingRequest;
import org.apache.maven.project.DependencyResolutionException;
import org.apache.maven.project.DependencyResolutionRequest;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectBuilder;
import org.apache.maven.project.ProjectBuildingException;
import org.apache.maven.project.ProjectBuildingRequest;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.eclipse.aether.DefaultRepositoryCache;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.repository.WorkspaceReader;

/** Each module's dependencies, and where their versions are written. */
final class Modules {
  private final MavenSession session;
  private final ProjectDependenciesResolver resolver;
  private final ProjectBuilder builder;
  private boolean wasAsked;

  Modules(MavenSession session, ProjectDependenciesResolver resolver, ProjectBuilder builder) {
    this.session = session;
    this.resolver = resolver;
    this.builder = builder;
  }

  /** The poms may have been edited since Maven read them. */
  private List<MavenProject> readAgain(RepositorySystemSession repository)
      throws ProjectBuildingException {
    // Up to 3.8, Maven otherwise keeps each parent as it first read it.
    System.setProperty("maven.defaultProjectBuilder.disableGlobalModelCache", "true");
    ProjectBuildingRequest request =
        new DefaultProjectBuildingRequest(session.getProjectBuildingRequest());
    List<File> poms = new ArrayList<>();
    session.getAllProjects().forEach(project -> poms.add(project.getFile()));
    Map<File, MavenProject> read = new HashMap<>();
    builder
        .build(poms, false, request.setRepositorySession(repository))
        .forEach(result -> read.put(result.getPomFile(), result.getProject()));
    List<MavenProject> projects = new ArrayList<>();
    session.getProjects().forEach(project -> projects.add(read.get(project.getFile())));
    return projects;
  }

  List<Object> describe()
      throws DependencyResolutionException, IOException, ProjectBuildingException {
    RepositorySystemSession repository =
        new DefaultRepositorySystemSession(session.getRepositorySession())
            .setCache(new DefaultRepositoryCache())
            .setWorkspaceReader(onlyFiles(session.getRepositorySession().getWorkspaceReader()));
    List<MavenProject> projects = wasAsked ? readAgain(repository) : session.getProjects();
    wasAsked = true;
    Set<String> own = new HashSet<>();
    for (MavenProject project : session.getAllProjects()) {
      own.add(project.getGroupId() + ':' + project.getArtifactId());
    }
    List<Object> modules = new ArrayList<>();
    for (MavenProject project : projects) {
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
          new DefaultDependencyResolutionRequest(project, repository);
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

  /** Maven's own reader would hand out each module's model as it was at the start. */
  private static WorkspaceReader onlyFiles(WorkspaceReader reader) {
    return (WorkspaceReader)
        Proxy.newProxyInstance(
            WorkspaceReader.class.getClassLoader(),
            new Class<?>[] {WorkspaceReader.class},
            (self, method, arguments) -> method.invoke(reader, arguments));
  }

  private static Object describe(Dependency dependency) {
    InputLocation place = dependency.getLocation("version");
    boolean known = place != null && place.getSource() != null;
    return Messages.of(
        "artifact",
        Arrays.asList(dependency.getGroupId(), dependency.getArtifactId(), dependency.getVersion()),
        "file", known ? fileOf(place.getSource().getLocation()) : null,
        "line", known ? place.getLineNumber() : 0,
        "column", known ? place.getColumnNumber() : 0);
  }

  /** Maven 4 gives a URI. */
  private static Object fileOf(String location) {
    return location != null && location.startsWith("file:")
        ? new File(URI.create(location))
        : location;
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
