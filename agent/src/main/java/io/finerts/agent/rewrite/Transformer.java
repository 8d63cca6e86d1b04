package io.finerts.agent.rewrite;

import io.finerts.agent.jdk.Caller;
import io.finerts.agent.record.Journal;
import io.finerts.agent.record.Mark;
import io.finerts.agent.record.Plan;
import io.finerts.agent.record.Probes;
import io.finerts.agent.record.Recorder;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Vector;
import java.util.WeakHashMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;

/**
 * Decides what happens to each class that is loaded. It can retransform, so it runs after JaCoCo,
 * whose class ids then stay valid, and again whenever Mockito rewrites a class.
 */
public final class Transformer implements ClassFileTransformer {
  private static final int MOST_PRELOADED = 3000;
  private static final List<String> PRELOADABLE = new Vector<>();

  private final Map<ClassLoader, Boolean> seesProbes =
      Collections.synchronizedMap(new WeakHashMap<ClassLoader, Boolean>());

  private Transformer() {}

  public static void install(Instrumentation instrumentation) throws UnmodifiableClassException {
    boolean before = Hooks.mute(true);
    ProbedClass.registerHook();
    Caller.isTestFramework(""); // A class that the transformer uses cannot be loaded through it.
    add(new Transformer(), instrumentation);
    Hooks.mute(before);
  }

  static void add(ClassFileTransformer transformer, Instrumentation instrumentation)
      throws UnmodifiableClassException {
    instrumentation.addTransformer(transformer, true);
    List<Class<?>> loaded = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (Hook.SITES.containsKey(type.getName()) || Plan.isProjectClass(type.getName())) {
        loaded.add(type);
      }
    }
    instrumentation.retransformClasses(loaded.toArray(new Class<?>[0]));
  }

  /** Lists what a later JVM can load before it knows which tests it is to run. */
  public static void journalPreloadable() {
    List<String> names = new ArrayList<>(PRELOADABLE);
    Journal.write("preload", names.subList(0, Math.min(names.size(), MOST_PRELOADED)));
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String internal, Class<?> again, ProtectionDomain domain, byte[] bytes) {
    if (internal == null || internal.startsWith("io/finerts/")) {
      return null;
    }
    String name = internal.replace('/', '.');
    List<Hook.Site> sites = Hook.SITES.get(name);
    boolean ofProject = Plan.isProjectClass(name);
    if (again == null && !ofProject && (loader == null || Caller.isTestFramework(name))) {
      PRELOADABLE.add(name);
    }
    if (loader == null && sites == null && !ofProject) {
      return null;
    }
    boolean before = Hooks.mute(true);
    try {
      if (!ofProject && again == null) {
        Libraries.loaded(loader, name, domain, bytes);
      }
      return ofProject || sites != null ? rewrite(loader, bytes, ofProject, sites) : null;
    } catch (Throwable failure) {
      // The JVM would drop the exception and load the class as it is, with nobody the wiser.
      if (ofProject && sites == null) {
        Recorder.chargeToAll(Mark.of("unprobed", name, ""));
      } else {
        Journal.fault(name, failure);
      }
      return null;
    } finally {
      Hooks.mute(before);
    }
  }

  private byte[] rewrite(ClassLoader loader, byte[] bytes, boolean probed, List<Hook.Site> sites) {
    if (!seesProbes(loader)) {
      throw new IllegalStateException(loader + " hides the agent");
    }
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, 0);
    ClassVisitor visitor = probed ? new ProbedClass(writer, loader) : writer;
    reader.accept(sites == null ? visitor : new HookedClass(visitor, sites), 0);
    return writer.toByteArray();
  }

  /** A loader may pass only {@code java.*} on to the boot loader, as OSGi does. */
  private boolean seesProbes(ClassLoader loader) {
    Boolean sees = seesProbes.get(loader);
    if (sees == null) {
      try {
        sees =
            Class.forName(Probes.class.getName(), false, loader) == Probes.class
                && Class.forName(Hooks.class.getName(), false, loader) == Hooks.class;
      } catch (ClassNotFoundException | LinkageError hidden) {
        sees = false;
      }
      seesProbes.put(loader, sees);
    }
    return sees;
  }
}
