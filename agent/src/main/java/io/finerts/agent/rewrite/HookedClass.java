package io.finerts.agent.rewrite;

import io.finerts.agent.record.Journal;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Adds hooks to a class of the JDK or of a library, and reports those that found no method. */
final class HookedClass extends ClassVisitor {
  private final List<Hook.Site> sites;
  private final List<Hook.Site> unmatched;
  private String owner;
  private int version;

  HookedClass(ClassVisitor next, List<Hook.Site> sites) {
    super(Opcodes.ASM9, next);
    this.sites = sites;
    this.unmatched = new ArrayList<>(sites);
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    this.owner = name.replace('/', '.');
    this.version = version;
    super.visit(version, access, name, signature, parent, interfaces);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
    if ((access & (Opcodes.ACC_NATIVE | Opcodes.ACC_ABSTRACT | Opcodes.ACC_BRIDGE)) == 0) {
      String full = name + descriptor;
      for (Hook.Site site : sites) {
        if (site.matches(full)) {
          unmatched.remove(site);
          method = new HookInserter(method, site.hook, owner, version, access, name, descriptor);
        }
      }
    }
    return method;
  }

  @Override
  public void visitEnd() {
    for (Hook.Site site : unmatched) {
      if (site.required) {
        Journal.write("fault", "no method to hook at " + owner + "." + site);
      }
    }
    super.visitEnd();
  }
}
