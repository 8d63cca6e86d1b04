package io.finerts.agent.calls;

import io.finerts.agent.rewrite.Hook;
import java.io.File;
import java.nio.file.FileSystems;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Keeps generated calls from files outside their own folder, from the network and from processes.
 * A case that tries is never kept, since its test would later run with no sandbox around it.
 */
public final class Guard {
  private static final String FILE = "java.io.File";
  private static final String FILES = "java.nio.file.Files";
  private static final List<Path> READABLE = new CopyOnWriteArrayList<>();

  static volatile Path folder;
  static volatile boolean tripped;

  private Guard() {}

  static void allowReading(String path) {
    READABLE.add(Paths.get(path).toAbsolutePath().normalize());
  }

  public static void register() {
    File home = new File(System.getProperty("java.home"));
    allowReading(home.getName().equals("jre") ? home.getParent() : home.getPath());
    allowReading(System.getProperty("java.class.path"));
    for (String system : "/dev/random /dev/urandom /proc /sys /etc /usr/share".split(" ")) {
      allowReading(system);
    }
    // Many libraries look for a settings file as they start, and must get past that.
    new Touch(false, false)
        .onAny(FILE, "exists(", "isFile(", "isDirectory(", "can", "length(", "lastModified(")
        .onAny(FILES, "exists(", "notExists(", "is", "readAttributes(");
    new Touch(false, true)
        .onAny("java.io.FileInputStream", "open(")
        .onAny(FILE, "list(", "listFiles(")
        .onAny(FILES, "newInputStream(", "newDirectoryStream(", "readSymbolicLink(");
    new Touch(true, true)
        .onAny("java.io.FileOutputStream", "open(")
        .onAny(FILE, "delete", "mkdir(", "createNewFile(", "renameTo(", "set")
        .onAny(FILES, "newOutputStream(", "delete", "create", "copy(", "move(", "set");
    new Touch(false, true) {
      @Override
      protected Object enter(Object self, Object path, Object how) {
        boolean writes =
            how instanceof Integer
                ? ((Integer) how & 1) == 0
                : String.valueOf(how).matches(".*(WRITE|APPEND|DELETE).*");
        check(path, writes);
        return null;
      }
    }.onAny("java.io.RandomAccessFile", "open(")
        .onAny(FILES, "newByteChannel(Ljava/nio/file/Path;Ljava/util/Set;")
        .onAny("java.nio.channels.FileChannel", "open(Ljava/nio/file/Path;Ljava/util/Set;")
        .onAny("java.nio.channels.AsynchronousFileChannel", "open(");
    new Hook(false) {
      @Override
      protected Object enter(Object self, Object first, Object second) {
        tripped = true;
        throw new Refusal();
      }
    }.onAny("java.lang.ProcessBuilder", "start")
        .onAny("java.lang.ProcessHandleImpl", "destroy")
        .onAny("java.lang.Runtime", "exit(", "halt(")
        .onAny(FILE, "createTempFile(")
        .onAny("java.util.prefs.Preferences", "userRoot(", "systemRoot(")
        .onAny("java.net.InetAddress", "getAllByName(", "getLocalHost(", "getHostFromNameService(")
        .onAny("java.net.InetAddress", "isReachable(")
        .onAny("java.net.Socket", "connect(")
        .onAny("java.net.ServerSocket", "bind(")
        .onAny("java.net.DatagramSocket", "bind(", "connect(", "send(")
        .onAny("sun.nio.ch.SocketChannelImpl", "connect(", "blockingConnect(")
        .onAny("sun.nio.ch.ServerSocketChannelImpl", "bind(")
        .onAny("sun.nio.ch.DatagramChannelImpl", "bind(", "connect(", "send(")
        .onAny("sun.nio.ch.AsynchronousSocketChannelImpl", "connect(")
        .onAny("sun.nio.ch.AsynchronousServerSocketChannelImpl", "bind(");
  }

  private static class Touch extends Hook {
    private final boolean writes;
    private final boolean refuses;

    Touch(boolean writes, boolean refuses) {
      super(false);
      this.writes = writes;
      this.refuses = refuses;
    }

    @Override
    protected Object enter(Object self, Object first, Object second) {
      for (Object each : new Object[] {self instanceof File ? self : null, first, second}) {
        check(each instanceof String && self instanceof String ? null : each, writes);
      }
      return null;
    }

    final void check(Object name, boolean toWrite) {
      boolean local = name instanceof Path && ((Path) name).getFileSystem() == FileSystems.getDefault();
      if ((local || name instanceof File || name instanceof String) && !allows(name, toWrite)) {
        tripped = true;
        if (refuses) {
          throw new Refusal();
        }
      }
    }
  }

  private static boolean allows(Object name, boolean toWrite) {
    Path path;
    try {
      path = Paths.get(name.toString()).toAbsolutePath().normalize();
    } catch (InvalidPathException cannotExist) {
      return false;
    }
    for (Path readable : READABLE) {
      if (!toWrite && path.startsWith(readable)) {
        return true;
      }
    }
    return folder != null && path.startsWith(folder);
  }
}
