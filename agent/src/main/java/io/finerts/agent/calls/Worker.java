package io.finerts.agent.calls;

import io.finerts.agent.record.Journal;
import io.finerts.agent.rewrite.Hooks;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Runs a file of cases against one version of a library, and journals what each showed. Its lines
 * are the library's jars, the getters to ask, and then a case each, all with tabs between items.
 */
public final class Worker extends Thread {
  private static volatile int next = 2;
  private static volatile long startedAt;

  private final List<String> lines;
  private final Values values;
  private final List<String> getters = new ArrayList<>();

  private Worker(List<String> lines, ClassLoader library, Path folder) {
    this.lines = lines;
    values = new Values(library, folder);
    setContextClassLoader(library);
    setDaemon(true);
  }

  /** The arguments are the file, and the milliseconds that a case may take. */
  public static void main(String[] arguments) throws Exception {
    Hooks.mute(true);
    Path file = Paths.get(arguments[0]);
    List<String> lines = Files.readAllLines(file, StandardCharsets.UTF_8);
    Journal.open(file.getParent().toFile());
    List<URL> jars = new ArrayList<>();
    for (String jar : lines.get(0).split("\t")) {
      jars.add(new File(jar).toURI().toURL());
      Guard.allowReading(jar);
      Guard.allowReading(new File(jar).getCanonicalPath());
    }
    silence();
    ClassLoader jdk = ClassLoader.getSystemClassLoader().getParent();
    URLClassLoader library = new URLClassLoader(jars.toArray(new URL[0]), jdk);
    Worker worker = new Worker(lines, library, file.getParent());
    long patience = Long.parseLong(arguments[1]) * 1_000_000;
    startedAt = System.nanoTime() + 5 * patience; // The first case loads the library.
    worker.start();
    while (worker.isAlive() && System.nanoTime() - startedAt < patience) {
      worker.join(20);
    }
    synchronized (Journal.class) {
      if (next < lines.size()) {
        Journal.write(worker.isAlive() ? "hangs" : "unusable");
      }
      Journal.flush();
      Runtime.getRuntime().halt(0);
    }
  }

  private static void silence() {
    OutputStream nowhere =
        new OutputStream() {
          @Override
          public void write(int ignored) {}
        };
    System.setOut(new PrintStream(nowhere));
    System.setErr(System.out);
    System.setIn(new ByteArrayInputStream(new byte[0]));
  }

  @Override
  public void run() {
    for (String getter : lines.get(1).split("\t")) {
      try {
        if (!getter.isEmpty() && values.handle(getter) != null) {
          getters.add(getter);
        }
      } catch (Values.Unusable gone) {
        continue;
      }
    }
    while (next < lines.size()) {
      Guard.folder = null;
      Guard.tripped = false;
      Object seen;
      try {
        seen = new Case(values, getters).run(Arrays.asList(lines.get(next).split("\t")));
      } catch (Error failure) {
        seen = "unusable";
      }
      Thread.interrupted();
      synchronized (Journal.class) {
        Journal.write(Guard.tripped ? "unusable" : seen);
        startedAt = Math.max(startedAt, System.nanoTime());
        next++;
      }
    }
  }
}
