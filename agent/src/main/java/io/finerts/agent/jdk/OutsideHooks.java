package io.finerts.agent.jdk;

import io.finerts.agent.record.Journal;
import io.finerts.agent.record.Mark;
import io.finerts.agent.record.Plan;
import io.finerts.agent.rewrite.Hook;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.nio.channels.NetworkChannel;
import java.util.List;

/** Records where a test leaves what the agent can see: processes, servers and native code. */
public final class OutsideHooks {
  /** Mockito attaches its agent through a helper process, and JNA asks ldconfig for paths. */
  private static final String[] HOUSEKEEPING = {"net.bytebuddy.agent.", "com.sun.jna."};

  private OutsideHooks() {}

  public static void register() {
    new Hook(false) {
      @Override
      protected Object enter(Object builder, Object first, Object second) {
        List<String> command = ((ProcessBuilder) builder).command();
        if (!command.isEmpty() && command.get(0) != null) {
          leaves("process", new File(command.get(0)).getName());
        }
        return null;
      }
    }.on("java.lang.ProcessBuilder", "start(");
    new Hook(false) {
      @Override
      protected Object enter(Object socket, Object address, Object second) throws IOException {
        if (address != null) {
          leaves("server", describe(address));
        }
        return null;
      }
    }.on("java.net.Socket", "connect(Ljava/net/SocketAddress;I)")
        .on("sun.nio.ch.SocketChannelImpl", "connect(", "blockingConnect(")
        .on("sun.nio.ch.AsynchronousSocketChannelImpl", "connect(");
    new Hook(true) {
      @Override
      protected Object enter(Object server, Object first, Object second) {
        return server;
      }

      @Override
      protected void exit(Object server, Object result, boolean thrown) throws IOException {
        if (!thrown) {
          Object address =
              server instanceof ServerSocket
                  ? ((ServerSocket) server).getLocalSocketAddress()
                  : ((NetworkChannel) server).getLocalAddress();
          Journal.write("listens", describe(address));
        }
      }
    }.on("java.net.ServerSocket", "bind(Ljava/net/SocketAddress;I)")
        .on("sun.nio.ch.ServerSocketChannelImpl", "bind(")
        .on("sun.nio.ch.AsynchronousServerSocketChannelImpl", "bind(");
    new Hook(false) {
      @Override
      protected Object enter(Object runtime, Object from, Object library) {
        if (from != null && Plan.isProjectClass(((Class<?>) from).getName())) {
          Mark.of("native", new File(String.valueOf(library)).getName(), "").hit();
        }
        return null;
      }
    }.on("java.lang.Runtime", "load0(", "loadLibrary0(");
  }

  private static void leaves(String kind, String what) {
    Caller caller = Caller.find();
    if (!caller.isRunner() && !Caller.startsWithAny(caller.name, HOUSEKEEPING)) {
      Mark.of(kind, what, "").hit();
    }
  }

  private static String describe(Object address) throws IOException {
    if (!(address instanceof InetSocketAddress)) {
      return new File(String.valueOf(address)).getName();
    }
    InetSocketAddress inet = (InetSocketAddress) address;
    boolean local =
        !inet.isUnresolved()
            && (inet.getAddress().isLoopbackAddress()
                || inet.getAddress().isAnyLocalAddress()
                || NetworkInterface.getByInetAddress(inet.getAddress()) != null);
    return (local ? "localhost" : inet.getHostString()) + ':' + inet.getPort();
  }
}
