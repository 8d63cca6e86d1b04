package io.finerts.agent.frameworks;

import io.finerts.agent.record.Plan;
import io.finerts.agent.rewrite.Hooks;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;

/** The main class of a direct run. It sets the JVM up as Surefire's booter does. */
public final class Direct {
  /** What Surefire, by default, allows shutdown hooks. */
  private static final long EXIT_MILLIS = 30_000;

  private Direct() {}

  public static void main(String[] args) {
    int status = 0;
    try {
      InputStream fromParent = System.in;
      System.setIn(new ByteArrayInputStream(new byte[0]));
      for (String property : Plan.values("property")) {
        String[] pair = property.split("=", 2);
        System.setProperty(pair[0], pair[1]);
      }
      ClassLoader loader = ClassLoader.getSystemClassLoader();
      loader.setDefaultAssertionStatus(!Plan.values("assertions").isEmpty());
      standBy(fromParent, loader);
      haltWithParent(fromParent);
      if (!Plan.values("lenient").isEmpty()) {
        Plan.values("run").removeIf(name -> !canLoad(name, loader));
      }
      ((Runnable) AdapterLoader.create(Plan.values("framework").get(0) + "Main", loader)).run();
      Hooks.mute(true);
      // The status alone would not tell this from a test that calls System.exit(0).
      new File(Plan.folder(), "done").createNewFile();
    } catch (Throwable failure) {
      failure.printStackTrace();
      status = 1;
    }
    PrintStream toParent = new PrintStream(new FileOutputStream(FileDescriptor.out), true);
    toParent.print("[finerts:message]\n");
    System.exit(status);
  }

  /** Loads and verifies classes, without initialising any, until it is told what to run. */
  private static void standBy(InputStream fromParent, ClassLoader loader) throws IOException {
    boolean before = Hooks.mute(true);
    for (String name : Plan.values("preload")) {
      if (fromParent.available() > 0) {
        break;
      }
      try {
        Class.forName(name, false, loader).getConstructors();
      } catch (ClassNotFoundException | LinkageError gone) {
        continue;
      }
    }
    if (fromParent.read() < 0) {
      Runtime.getRuntime().halt(1);
    }
    Plan.read(new File(Plan.folder(), "plan-2"));
    Hooks.mute(before);
  }

  /** A class that does not link would stop the whole run, so it is reported as a failure. */
  private static boolean canLoad(String name, ClassLoader loader) {
    boolean before = Hooks.mute(true);
    try {
      Class<?> type = Class.forName(name, false, loader);
      for (; type != null; type = type.getSuperclass()) {
        type.getDeclaredMethods();
        type.getDeclaredFields();
        type.getDeclaredConstructors();
        type.getDeclaredClasses();
      }
      return true;
    } catch (ClassNotFoundException | LinkageError failure) {
      Node.report(name, "", Node.FAILED, 0, failure);
      new Node(name, name, name, null).outcome(Node.FAILED);
      return false;
    } finally {
      Hooks.mute(before);
    }
  }

  private static void haltWithParent(InputStream fromParent) {
    Thread watcher =
        new Thread("finerts-parent") {
          @Override
          public void run() {
            try {
              if (fromParent.read() >= 0) {
                // The run is over. The JVM would wait at exit for a thread blocked in a read.
                Thread.sleep(EXIT_MILLIS);
                Runtime.getRuntime().halt(0);
              }
            } catch (InterruptedException byAShutdownHook) {
              return;
            } catch (IOException closed) {
              // The parent is gone just the same.
            }
            Runtime.getRuntime().halt(1);
          }
        };
    watcher.setDaemon(true);
    watcher.start();
  }
}
