package io.finerts.maven;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.eclipse.aether.RepositorySystem;

/**
 * Answers a file of requests about artifacts, one a line, and ends Maven before any plugin runs.
 * The answers replace the requests, as a JSON list.
 */
@Named("finerts")
@Singleton
public final class Resolver extends AbstractMavenLifecycleParticipant {
  private static final int DOWNLOADS = 4;

  private final RepositorySystem system;
  private final ProjectDependenciesResolver projects;

  @Inject
  public Resolver(RepositorySystem system, ProjectDependenciesResolver projects) {
    this.system = system;
    this.projects = projects;
  }

  @Override
  public void afterProjectsRead(MavenSession session) throws MavenExecutionException {
    String file = session.getUserProperties().getProperty("finerts.requests");
    if (file == null) {
      return;
    }
    Artifacts artifacts = new Artifacts(system, session);
    ExecutorService pool = Executors.newFixedThreadPool(DOWNLOADS);
    try {
      List<Future<Object>> pending = new ArrayList<>();
      for (String line : Files.readAllLines(Paths.get(file), StandardCharsets.UTF_8)) {
        pending.add(
            pool.submit(
                () ->
                    line.equals("modules")
                        ? Modules.describe(session, projects)
                        : artifacts.answer(line)));
      }
      List<Object> answers = new ArrayList<>();
      for (Future<Object> answer : pending) {
        try {
          answers.add(answer.get());
        } catch (ExecutionException failure) {
          answers.add(Messages.of("error", String.valueOf(failure.getCause().getMessage())));
        }
      }
      Files.write(Paths.get(file), Json.of(answers).getBytes(StandardCharsets.US_ASCII));
    } catch (IOException | InterruptedException failure) {
      throw new MavenExecutionException("finerts cannot answer its requests", failure);
    }
    System.exit(0);
  }
}
