package io.finerts.agent.rewrite;

import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Adds one hook to one method. It adds no local and no branch, so the frames stay as they are and
 * no class is loaded to compute them.
 */
final class HookInserter extends MethodVisitor implements Opcodes {
  private static final String HOOKS = Type.getInternalName(Hooks.class);

  private final Hook hook;
  private final boolean isStatic;
  private final String name;
  private final String descriptor;
  private final boolean hasFrames;
  private final String owner;
  private final Label start = new Label();

  HookInserter(
      MethodVisitor next,
      Hook hook,
      String owner,
      int version,
      int access,
      String name,
      String descriptor) {
    super(ASM9, next);
    this.hook = hook;
    this.owner = owner;
    this.hasFrames = (version & 0xFFFF) >= V1_6;
    this.isStatic = (access & ACC_STATIC) != 0;
    this.name = name;
    this.descriptor = descriptor;
  }

  @Override
  public void visitCode() {
    super.visitCode();
    if (isStatic || name.equals("<init>")) {
      super.visitLdcInsn(owner);
    } else {
      super.visitVarInsn(ALOAD, 0);
    }
    Type[] parameters = Type.getArgumentTypes(descriptor);
    int slot = isStatic ? 0 : 1;
    for (int i = 0; i < 2; i++) {
      int sort = i < parameters.length ? parameters[i].getSort() : Type.VOID;
      if (sort >= Type.ARRAY) {
        super.visitVarInsn(ALOAD, slot);
      } else if (sort == Type.INT || sort == Type.BOOLEAN) {
        super.visitVarInsn(ILOAD, slot);
        super.visitMethodInsn(
            INVOKESTATIC, "java/lang/Integer", "valueOf", "(I)Ljava/lang/Integer;", false);
      } else {
        super.visitInsn(ACONST_NULL);
      }
      slot += i < parameters.length ? parameters[i].getSize() : 0;
    }
    call("enter", "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;I)V");
    super.visitLabel(start);
  }

  @Override
  public void visitInsn(int opcode) {
    if (hook.around && opcode >= IRETURN && opcode <= RETURN) {
      super.visitInsn(opcode == ARETURN ? DUP : ACONST_NULL);
      callExit(ICONST_0);
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    if (hook.around) {
      Label handler = new Label();
      super.visitTryCatchBlock(start, handler, handler, null);
      super.visitLabel(handler);
      if (hasFrames) {
        super.visitFrame(F_FULL, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"});
      }
      super.visitInsn(DUP);
      callExit(ICONST_1);
      super.visitInsn(ATHROW);
    }
    super.visitMaxs(maxStack + 4, maxLocals);
  }

  private void callExit(int thrown) {
    super.visitInsn(thrown);
    call("exit", "(Ljava/lang/Object;ZI)V");
  }

  private void call(String method, String methodDescriptor) {
    super.visitIntInsn(SIPUSH, hook.id);
    super.visitMethodInsn(INVOKESTATIC, HOOKS, method, methodDescriptor, false);
  }
}
