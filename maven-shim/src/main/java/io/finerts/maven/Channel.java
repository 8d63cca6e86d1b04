package io.finerts.maven;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Talks to Python: the process that started Maven, or after {@code finerts init} a child. A message
 * goes into a file, and one short line names it, so that it cannot be torn by other output. The
 * answer is one line of URL-encoded pairs.
 */
final class Channel {
  private static final Logger LOG = LoggerFactory.getLogger("finerts");
  private static final String GONE = "gone";
  private static volatile Channel open;

  private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();
  private final Path folder;
  private final Process child;
  private final OutputStream out;

  private Channel(Path folder, Process child) {
    this.folder = folder;
    this.child = child;
    this.out = child == null ? new FileOutputStream(FileDescriptor.out) : child.getOutputStream();
    Thread reader = new Thread(this::readAnswers, "finerts");
    reader.setDaemon(true);
    reader.start();
  }

  static synchronized void open() {
    try {
      URL jar = Channel.class.getProtectionDomain().getCodeSource().getLocation();
      Path command = Paths.get(jar.toURI()).resolveSibling("maven-command");
      if (Files.exists(command)) {
        Path folder = Files.createTempDirectory("finerts");
        String words = new String(Files.readAllBytes(command), StandardCharsets.UTF_8);
        Path root = command.getParent().getParent();
        ProcessBuilder python = new ProcessBuilder((words + '\0' + root + '\0' + folder).split("\0"));
        open = new Channel(folder, python.redirectError(ProcessBuilder.Redirect.INHERIT).start());
      } else if (System.getenv("FINERTS_CHANNEL") != null) {
        open = new Channel(Paths.get(System.getenv("FINERTS_CHANNEL")), null);
      }
    } catch (IOException | URISyntaxException failure) {
      LOG.warn("finerts is not running, so all tests run: {}", failure.getMessage());
    }
  }

  static boolean isOpen() {
    return open != null;
  }

  static synchronized void close() {
    Channel closing = open;
    ask(Messages.of("kind", "end"));
    open = null;
    if (closing != null && closing.child != null) {
      closing.stopChild();
    }
  }

  static synchronized Map<String, List<String>> ask(Map<String, Object> message) {
    Map<String, List<String>> answer = new LinkedHashMap<>();
    try {
      for (String pair : open == null ? new String[0] : open.exchange(message).split("&")) {
        String[] parts = pair.split("=", 2);
        if (parts.length == 2) {
          answer
              .computeIfAbsent(parts[0], key -> new ArrayList<>())
              .add(URLDecoder.decode(parts[1], "UTF-8"));
        }
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    for (String note : answer.getOrDefault("Lnotes", Collections.emptyList())) {
      LOG.info("[finerts] {}", note);
    }
    answer.remove("Lnotes");
    return answer;
  }

  private String exchange(Map<String, Object> message) throws IOException {
    String answer = GONE;
    try {
      Files.write(folder.resolve("message"), Json.of(message).getBytes(StandardCharsets.UTF_8));
      out.write("[finerts:message]\n".getBytes(StandardCharsets.US_ASCII));
      out.flush();
      answer = answers.take();
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(interrupted);
    } catch (IOException failure) {
      if (child == null) {
        throw failure;
      }
    }
    if (answer.equals(GONE)) {
      LOG.warn("finerts is not running, so all tests run");
      open = null;
      stopChild();
    }
    return answer;
  }

  private void stopChild() {
    try {
      out.close();
      child.waitFor();
    } catch (IOException gone) {
      child.destroy();
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
    new File(folder.toFile(), "message").delete();
    folder.toFile().delete();
  }

  /** Ends the build when its parent goes away, however it does, so that nothing is left running. */
  private void readAnswers() {
    InputStream stream = child == null ? System.in : child.getInputStream();
    try {
      BufferedReader in = new BufferedReader(new InputStreamReader(stream, StandardCharsets.UTF_8));
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        answers.add(line);
        if (line.equals("end")) {
          return; // The JVM would wait for a thread that is blocked in a read before it exits.
        }
      }
    } catch (IOException closed) {
      // The same as the end of the stream.
    }
    if (child == null) {
      System.exit(1);
    }
    answers.add(GONE);
  }
}
