package io.finerts.maven;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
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
import org.apache.maven.project.ProjectBuilder;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.eclipse.aether.RepositorySystem;

/**
 * Answers a file of requests about artifacts, one a line, and never lets a plugin run. The answers
 * replace the requests, as a JSON list. It does so again for each line of its standard input.
 */
@Named("finerts")
@Singleton
public final class Resolver extends AbstractMavenLifecycleParticipant {
  private static final int DOWNLOADS = 4;

  private final RepositorySystem system;
  private final ProjectDependenciesResolver dependencies;
  private final ProjectBuilder builder;

  @Inject
  public Resolver(
      RepositorySystem system, ProjectDependenciesResolver dependencies, ProjectBuilder builder) {
    this.system = system;
    this.dependencies = dependencies;
    this.builder = builder;
  }

  @Override
  public void afterProjectsRead(MavenSession session) throws MavenExecutionException {
    String file = session.getUserProperties().getProperty("finerts.requests");
    if (file == null) {
      return;
    }
    Artifacts artifacts = new Artifacts(system, session);
    Modules modules = new Modules(session, dependencies, builder);
    ExecutorService pool = Executors.newFixedThreadPool(DOWNLOADS);
    try {
      do {
        List<Future<Object>> pending = new ArrayList<>();
        for (String line : Files.readAllLines(Paths.get(file), StandardCharsets.UTF_8)) {
          pending.add(
              pool.submit(
                  () -> line.equals("modules") ? modules.describe() : artifacts.answer(line)));
        }
        Files.write(Paths.get(file), Json.of(answers(pending)).getBytes(StandardCharsets.US_ASCII));
        new PrintStream(new FileOutputStream(FileDescriptor.out), true).print("[finerts:message]\n");
      } while (new FileInputStream(FileDescriptor.in).read() >= 0);
    } catch (IOException | InterruptedException failure) {
      throw new MavenExecutionException("finerts cannot answer its requests", failure);
    }
    System.exit(0);
  }

  private static List<Object> answers(List<Future<Object>> pending) throws InterruptedException {
    List<Object> answers = new ArrayList<>();
    for (Future<Object> answer : pending) {
      try {
        answers.add(answer.get());
      } catch (ExecutionException failure) {
        answers.add(Messages.of("error", String.valueOf(failure.getCause().getMessage())));
      }
    }
    return answers;
  }
}
