package io.finerts.maven;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.maven.execution.MavenSession;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.graph.DependencyNode;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.ArtifactDescriptorRequest;
import org.eclipse.aether.resolution.ArtifactDescriptorResult;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.resolution.DependencyResolutionException;
import org.eclipse.aether.resolution.VersionRangeRequest;

/** Published artifacts. Their poms are read as data, so none of their plugins or extensions run. */
final class Artifacts {
  private final RepositorySystem system;
  private final DefaultRepositorySystemSession session;
  private final List<RemoteRepository> repositories = new ArrayList<>();

  Artifacts(RepositorySystem system, MavenSession maven) {
    this.system = system;
    session = new DefaultRepositorySystemSession(maven.getRepositorySession());
    session.setIgnoreArtifactDescriptorRepositories(true).setWorkspaceReader(null);
    maven.getProjects().stream()
        .flatMap(project -> project.getRemoteProjectRepositories().stream())
        .distinct()
        .forEach(repositories::add);
  }

  /** A request is a word, then {@code group:artifact:extension:classifier:version}. */
  Object answer(String request) throws RepositoryException {
    if (request.equals("repository")) {
      return session.getLocalRepository().getBasedir();
    }
    String[] words = request.split(" ", 2);
    Artifact artifact = new DefaultArtifact(words[1]);
    switch (words[0]) {
      case "versions":
        VersionRangeRequest range = new VersionRangeRequest(artifact, repositories, null);
        return system.resolveVersionRange(session, range).getVersions().stream()
            .map(Object::toString)
            .collect(Collectors.toList());
      case "file":
        ArtifactRequest one = new ArtifactRequest(artifact, repositories, null);
        return system.resolveArtifact(session, one).getArtifact().getFile();
      case "managed":
        return descriptor(artifact).getManagedDependencies().stream()
            .map(each -> describe(each.getArtifact(), each.getScope()))
            .collect(Collectors.toList());
      case "runtime":
        return resolve(new CollectRequest().addDependency(new Dependency(artifact, "compile")));
      case "test":
        ArtifactDescriptorResult pom = descriptor(artifact);
        return resolve(
            new CollectRequest(pom.getDependencies(), pom.getManagedDependencies(), null)
                .setRootArtifact(artifact));
      default:
        throw new IllegalArgumentException(request);
    }
  }

  private ArtifactDescriptorResult descriptor(Artifact artifact) throws RepositoryException {
    return system.readArtifactDescriptor(
        session, new ArtifactDescriptorRequest(artifact, repositories, null));
  }

  /** What cannot be downloaded is listed without a file. */
  private List<Object> resolve(CollectRequest collect) throws RepositoryException {
    DependencyRequest request = new DependencyRequest(collect.setRepositories(repositories), null);
    try {
      return below(system.resolveDependencies(session, request).getRoot());
    } catch (DependencyResolutionException failure) {
      if (failure.getResult().getRoot() == null) {
        throw failure;
      }
      return below(failure.getResult().getRoot());
    }
  }

  /** In the order of Maven's class paths. */
  static List<Object> below(DependencyNode node) {
    List<Object> found = new ArrayList<>();
    for (DependencyNode child : node.getChildren()) {
      if (child.getArtifact().getExtension().equals("jar")) {
        found.add(describe(child.getArtifact(), child.getDependency().getScope()));
      }
      found.addAll(below(child));
    }
    return found;
  }

  private static List<Object> describe(Artifact artifact, String scope) {
    return Arrays.asList(
        artifact.getGroupId(),
        artifact.getArtifactId(),
        artifact.getBaseVersion(),
        artifact.getClassifier(),
        scope,
        artifact.getFile() == null ? "" : artifact.getFile());
  }
}
