package io.finerts.agent.frameworks;

import io.finerts.agent.record.Plan;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Defines the adapters below the loader of a test framework. On the boot class path, where the rest
 * of the agent is, they could not see it.
 */
final class AdapterLoader extends ClassLoader {
  private static final String PACKAGE = "io.finerts.agent.adapters.";

  private AdapterLoader(ClassLoader framework) {
    super(framework);
  }

  static Object create(String simpleName, ClassLoader framework)
      throws ReflectiveOperationException {
    return new AdapterLoader(framework).loadClass(PACKAGE + simpleName, false)
        .getConstructor()
        .newInstance();
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    if (!name.startsWith(PACKAGE)) {
      return name.startsWith("io.finerts.")
          ? Class.forName(name, false, null)
          : super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null) {
      return loaded;
    }
    try (ZipFile jar = new ZipFile(Plan.values("agent").get(0))) {
      ZipEntry entry = jar.getEntry(name.replace('.', '/') + ".class");
      byte[] bytes = new byte[(int) entry.getSize()];
      new DataInputStream(jar.getInputStream(entry)).readFully(bytes);
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException unreadable) {
      throw new ClassNotFoundException(name, unreadable);
    }
  }
}
