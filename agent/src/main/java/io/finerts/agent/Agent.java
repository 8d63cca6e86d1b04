package io.finerts.agent;

import io.finerts.agent.calls.Guard;
import io.finerts.agent.frameworks.FrameworkHooks;
import io.finerts.agent.jdk.ClassHooks;
import io.finerts.agent.jdk.FileHooks;
import io.finerts.agent.jdk.OutsideHooks;
import io.finerts.agent.jdk.SettingHooks;
import io.finerts.agent.record.Journal;
import io.finerts.agent.record.Plan;
import io.finerts.agent.record.Recorder;
import io.finerts.agent.rewrite.OnlyHooks;
import io.finerts.agent.rewrite.Transformer;
import io.finerts.agent.state.Layout;
import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.jar.JarFile;

/**
 * Starts recording in a test JVM. The whole jar is on the boot class path, so that every class,
 * the JDK's included, can call it. It has no dependency but a relocated ASM.
 */
public final class Agent {
  private Agent() {}

  /**
   * The option is the path of a plan, beside which the journal is written. With {@code guard} in
   * its place, the JVM runs generated calls.
   */
  public static void premain(String option, Instrumentation instrumentation)
      throws IOException, UnmodifiableClassException {
    if (option.equals("guard")) {
      Guard.register();
      OnlyHooks.install(instrumentation);
      return;
    }
    Plan.read(new File(option));
    Journal.open(Plan.folder());
    List<String> classPath = classPath();
    Plan.addToClassPath(classPath);
    Plan.addToClassPath(Plan.values("agent"));
    Plan.addToClassPath(
        Arrays.asList(System.getProperty("java.class.path").split(File.pathSeparator)));
    Journal.write("jvm", Plan.isForThisJvm(), classPath, moduleOptions());
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread("finerts") {
              @Override
              public void run() {
                Transformer.journalPreloadable();
                Recorder.finish();
              }
            });
    try {
      Layout.openModulesWith(instrumentation);
      ClassHooks.register();
      FileHooks.register();
      SettingHooks.register();
      OutsideHooks.register();
      FrameworkHooks.register();
      Transformer.install(instrumentation);
    } catch (Throwable failure) {
      Journal.fault("start", failure);
    }
  }

  private static List<String> moduleOptions() {
    List<String> options = new ArrayList<>();
    if (System.getProperty("jdk.module.path") != null && Plan.values("framework").isEmpty()) {
      for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
        if (option.matches("--(module-path|patch-module|add-(opens|reads|exports|modules))=.*")) {
          options.add(option);
        }
      }
    }
    return options;
  }

  /** The class path, which Surefire hides in the manifest of an otherwise empty jar. */
  private static List<String> classPath() throws IOException {
    String[] entries = System.getProperty("java.class.path").split(File.pathSeparator);
    File first = new File(entries[0]);
    if (!first.getName().startsWith("surefirebooter")) {
      return Arrays.asList(entries);
    }
    List<String> listed = new ArrayList<>();
    try (JarFile jar = new JarFile(first)) {
      for (String url : jar.getManifest().getMainAttributes().getValue("Class-Path").split(" ")) {
        listed.add(new File(first.toURI().resolve(url)).getPath());
      }
    } catch (IllegalArgumentException notAUri) {
      listed.clear();
    }
    return listed;
  }
}
