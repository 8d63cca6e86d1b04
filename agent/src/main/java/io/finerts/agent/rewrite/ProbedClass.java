package io.finerts.agent.rewrite;

import io.finerts.agent.record.Mark;
import io.finerts.agent.record.Plan;
import io.finerts.agent.record.Probes;
import io.finerts.agent.record.Recorder;
import io.finerts.agent.record.Scope;
import io.finerts.agent.state.ProjectClass;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Puts a probe at the entry of each method of a project class, and a shared scope around its
 * initialiser. No member is added: that would change reflection and the serialVersionUID.
 */
final class ProbedClass extends ClassVisitor implements Opcodes {
  private static final String PROBES = Type.getInternalName(Probes.class);
  private static Hook initialiser;

  private final ClassLoader loader;
  private final List<String> supertypes = new ArrayList<>();
  private final List<String> statics = new ArrayList<>();
  private String owner;
  private int version;
  private boolean hasInitialiser;

  ProbedClass(ClassVisitor next, ClassLoader loader) {
    super(ASM9, next);
    this.loader = loader;
  }

  static void registerHook() {
    initialiser =
        new Hook(true) {
          @Override
          protected Object enter(Object owner, Object first, Object second) {
            return new Object[] {owner, Recorder.openShared("init " + owner)};
          }

          @Override
          protected void exit(Object entered, Object result, boolean thrown) {
            Object[] pair = (Object[]) entered;
            if (!thrown) {
              ProjectClass.named((String) pair[0]).initialised();
            }
            Recorder.close((Scope) pair[1]);
          }
        };
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    this.owner = name.replace('/', '.');
    this.version = version;
    supertypes.add(String.valueOf(parent).replace('/', '.'));
    for (String implemented : interfaces) {
      supertypes.add(implemented.replace('/', '.'));
    }
    super.visit(version, access, name, signature, parent, interfaces);
  }

  @Override
  public FieldVisitor visitField(
      int access, String name, String descriptor, String signature, Object constant) {
    boolean fixed =
        (access & ACC_FINAL) != 0
            && (descriptor.length() == 1 || descriptor.equals("Ljava/lang/String;"));
    if ((access & (ACC_STATIC | ACC_SYNTHETIC)) == ACC_STATIC && !fixed) {
      statics.add(name);
    }
    return super.visitField(access, name, descriptor, signature, constant);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
    if ((access & (ACC_NATIVE | ACC_ABSTRACT)) != 0 || name.equals("$jacocoInit")) {
      return method;
    }
    if (name.equals("<clinit>")) {
      hasInitialiser = true;
      method = new HookInserter(method, initialiser, owner, version, access, name, descriptor);
    }
    return new Probed(method, Mark.of("method", owner + '#' + name + descriptor, ""));
  }

  @Override
  public void visitEnd() {
    ProjectClass.loaded(owner, loader, supertypes, statics, hasInitialiser);
    super.visitEnd();
  }

  private static final class Probed extends MethodVisitor {
    private final Mark mark;
    private final List<String> named = new ArrayList<>();

    Probed(MethodVisitor next, Mark mark) {
      super(ASM9, next);
      this.mark = mark;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      if (mark.id <= Short.MAX_VALUE) {
        super.visitIntInsn(SIPUSH, mark.id);
      } else {
        super.visitLdcInsn(mark.id);
      }
      super.visitMethodInsn(INVOKESTATIC, PROBES, "hit", "(I)V", false);
    }

    @Override
    public void visitFieldInsn(int opcode, String holder, String name, String descriptor) {
      if (opcode == GETSTATIC || opcode == PUTSTATIC) {
        String dotted = holder.replace('/', '.');
        if (Plan.isProjectClass(dotted)) {
          named.add(dotted);
          named.add(name);
        }
      }
      super.visitFieldInsn(opcode, holder, name, descriptor);
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      mark.statics = named.toArray(new String[0]);
      super.visitMaxs(Math.max(maxStack, 1), maxLocals);
    }
  }
}
