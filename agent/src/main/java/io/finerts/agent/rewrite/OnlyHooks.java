package io.finerts.agent.rewrite;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;

/** Puts the registered hooks in, for a JVM that records nothing. */
public final class OnlyHooks implements ClassFileTransformer {
  private OnlyHooks() {}

  public static void install(Instrumentation instrumentation) throws UnmodifiableClassException {
    Hooks.mute(true);
    Transformer.add(new OnlyHooks(), instrumentation);
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String internal, Class<?> again, ProtectionDomain domain, byte[] bytes) {
    List<Hook.Site> sites = internal == null ? null : Hook.SITES.get(internal.replace('/', '.'));
    if (sites == null) {
      return null;
    }
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(new HookedClass(writer, sites), 0);
    return writer.toByteArray();
  }
}
