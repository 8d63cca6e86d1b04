package io.finerts.maven;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Talks to the Python process that started Maven. A message goes into a file, and one short line
 * on standard output names it, so that it cannot be torn by other output. The answer is one line of
 * URL-encoded pairs on standard input.
 */
final class Channel {
  private static final String FOLDER = System.getenv("FINERTS_CHANNEL");
  private static final BlockingQueue<String> ANSWERS = new LinkedBlockingQueue<>();
  private static int sent;

  private Channel() {}

  static boolean isOpen() {
    return FOLDER != null;
  }

  static synchronized Map<String, List<String>> ask(Map<String, Object> message) {
    try {
      if (sent++ == 0) {
        Thread reader = new Thread(Channel::readAnswers, "finerts");
        reader.setDaemon(true);
        reader.start();
      }
      Files.write(Paths.get(FOLDER, "message"), Json.of(message).getBytes(StandardCharsets.UTF_8));
      new FileOutputStream(FileDescriptor.out)
          .write("[finerts:message]\n".getBytes(StandardCharsets.US_ASCII));
      Map<String, List<String>> answer = new LinkedHashMap<>();
      for (String pair : ANSWERS.take().split("&")) {
        String[] parts = pair.split("=", 2);
        if (parts.length == 2) {
          answer
              .computeIfAbsent(parts[0], key -> new ArrayList<>())
              .add(URLDecoder.decode(parts[1], "UTF-8"));
        }
      }
      return answer;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(interrupted);
    }
  }

  /** Ends the build when Python goes away, however it does, so that nothing is left running. */
  private static void readAnswers() {
    try {
      BufferedReader in =
          new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        if (line.equals("end")) {
          // The JVM would wait for a thread that is blocked in a read before it exits.
          ANSWERS.add("");
          return;
        }
        ANSWERS.add(line);
      }
    } catch (IOException closed) {
      // The same as the end of the stream.
    }
    System.exit(1);
  }
}
