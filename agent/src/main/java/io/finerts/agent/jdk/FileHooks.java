package io.finerts.agent.jdk;

import io.finerts.agent.record.Journal;
import io.finerts.agent.record.Mark;
import io.finerts.agent.record.Plan;
import io.finerts.agent.record.Recorder;
import io.finerts.agent.rewrite.Hook;
import io.finerts.agent.state.SharedState;
import java.io.File;
import java.nio.file.FileSystems;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Records which files are read, listed or probed for. What this JVM wrote itself is no input: it
 * is state that one test leaves for another.
 */
public final class FileHooks {
  private static final String FILE = "java.io.File";
  private static final String FILES = "java.nio.file.Files";
  private static final String OPEN_CHANNEL = "open(Ljava/nio/file/Path;Ljava/util/Set;";

  /** They include the size, so outside a scan for tests they count as the file's content. */
  private static final String ATTRIBUTES = "attributes";

  private static final int READ_ONLY = 1;
  private static final int LONGEST_PATH = 4096;
  private static final String[] IGNORED = {
    jdkFolder() + File.separator, Plan.folder().getPath(), "/proc/", "/sys/", "/dev/"
  };

  /** For each path that this JVM created, replaced or deleted, the interval in which it did. */
  private static final Map<String, Integer> WRITTEN = new ConcurrentHashMap<>();

  private FileHooks() {}

  public static void register() {
    new Access("file")
        .on("java.io.FileInputStream", "open(")
        .on("java.util.zip.ZipFile", "<init>(Ljava/io/File;ILjava/nio/charset/Charset;)")
        .on(FILE, "length(", "lastModified(")
        .on(FILES, "newInputStream(", "readSymbolicLink(", "copy(", "move(");
    new Access(ATTRIBUTES).on(FILES, "readAttributes(");
    new Access("exists")
        .on(FILE, "exists(", "isFile(", "isDirectory(", "canRead(", "canWrite(", "canExecute(")
        .on(FILES, "exists(", "notExists(", "isDirectory(", "isRegularFile(", "isReadable(")
        .on(FILES, "isWritable(", "isExecutable(");
    new Access("listing").on(FILE, "list(", "listFiles(").on(FILES, "newDirectoryStream(");
    new Hook(false) {
      @Override
      protected Object enter(Object self, Object path, Object how) {
        opened(fileOf(path), how);
        return null;
      }
    }.on("java.io.RandomAccessFile", "open(")
        .on(FILES, "newByteChannel(Ljava/nio/file/Path;Ljava/util/Set;")
        .on("java.nio.channels.FileChannel", OPEN_CHANNEL)
        .on("java.nio.channels.AsynchronousFileChannel", OPEN_CHANNEL);
    new Hook(false) {
      @Override
      protected Object enter(Object self, Object path, Object how) {
        File file = fileOf(self instanceof File ? self : path);
        boolean appends =
            Integer.valueOf(1).equals(how) || options(how).contains(StandardOpenOption.APPEND);
        written(file, !appends);
        return null;
      }
    }.on("java.io.FileOutputStream", "open(")
        .on(FILE, "delete(")
        .on(FILES, "newOutputStream(", "delete(", "deleteIfExists(");
    new Hook(false) {
      @Override
      protected Object enter(Object self, Object first, Object second) {
        written(fileOf(self instanceof File ? self : first), false);
        return null;
      }
    }.on(FILE, "mkdir(", "createNewFile(").on(FILES, "createDirectory(");
    new Hook(false) {
      @Override
      protected Object enter(Object self, Object first, Object second) {
        written(fileOf(self instanceof File ? first : second), true);
        return null;
      }
    }.on(FILE, "renameTo(").on(FILES, "copy(", "move(");
    new Hook(true) {
      @Override
      protected Object enter(Object self, Object first, Object second) {
        return self;
      }

      @Override
      protected void exit(Object entered, Object result, boolean thrown) {
        written(fileOf(result), true);
      }
    }.on(FILE, "createTempFile(Ljava/lang/String;Ljava/lang/String;Ljava/io/File;)");
  }

  /** Charges every test of this JVM with a file. */
  public static void readByAll(File file) {
    File absolute = fileOf(file);
    if (absolute != null && writtenAt(absolute) == null) {
      Recorder.chargeToAll(mark("file", absolute, ""));
    }
  }

  private static void opened(File file, Object how) {
    Collection<?> options = options(how);
    boolean writes =
        how instanceof Integer
            ? ((Integer) how & READ_ONLY) == 0
            : options.contains(StandardOpenOption.WRITE)
                || options.contains(StandardOpenOption.APPEND);
    if (writes) {
      written(file, options.contains(StandardOpenOption.TRUNCATE_EXISTING));
    }
    if (!writes || how instanceof Integer || options.contains(StandardOpenOption.READ)) {
      read("file", file);
    }
  }

  private static Collection<?> options(Object how) {
    return how instanceof Collection
        ? (Collection<?>) how
        : Arrays.asList(how instanceof Object[] ? (Object[]) how : new Object[0]);
  }

  private static void read(String kind, File file) {
    if (file == null || Plan.isOnClassPath(file.getPath()) && !kind.equals("listing")) {
      return;
    }
    Integer interval = writtenAt(file);
    if (interval != null) {
      if (interval != SharedState.interval()) {
        Mark.of("state", "file " + file, "").hit();
      }
      return;
    }
    Caller caller = Caller.find();
    // Which test classes there are is a fact of its own, so a framework's scan for them is none.
    boolean scanning =
        !kind.equals("file") && !Recorder.isTesting() && Caller.isFramework(caller.name);
    if (!caller.throughLoader && !caller.isRunner() && !scanning) {
      mark(kind.equals(ATTRIBUTES) ? "file" : kind, file, caller.library()).hit();
    }
  }

  private static Mark mark(String kind, File file, String by) {
    Mark mark = Mark.of(kind, file.getPath(), by);
    if (mark.seen == null) {
      mark.seen = file.exists() ? file.length() + " " + file.lastModified() : "";
    }
    return mark;
  }

  /** Notes a write, unless it leaves what the file held before in place. */
  private static void written(File file, boolean replaces) {
    if (file == null || !replaces && file.exists()) {
      return;
    }
    if (WRITTEN.put(file.getPath(), SharedState.interval()) == null) {
      Journal.write("wrote", file.getPath());
    }
    SharedState.fileWritten(file);
  }

  private static Integer writtenAt(File file) {
    for (File step = file; step != null; step = step.getParentFile()) {
      Integer interval = WRITTEN.get(step.getPath());
      // A folder that was to be deleted, but was not empty, still holds the user's files.
      if (interval != null && (step == file || !file.exists() || isNew(file))) {
        return interval;
      }
    }
    return null;
  }

  private static boolean isNew(File file) {
    return file.lastModified() >= Plan.folder().lastModified();
  }

  /** The absolute file that a File, Path or String names, or null if it is of no interest. */
  private static File fileOf(Object path) {
    boolean local =
        path instanceof Path && ((Path) path).getFileSystem() == FileSystems.getDefault();
    if (!(local || path instanceof File || path instanceof String)) {
      return null;
    }
    File file = new File(path instanceof File ? ((File) path).getPath() : path.toString());
    if (file.getPath().length() > LONGEST_PATH) {
      return null;
    }
    file = file.getAbsoluteFile();
    if (file.getPath().contains(File.separator + '.')) {
      try {
        file = file.toPath().normalize().toFile();
      } catch (InvalidPathException cannotExist) {
        return null;
      }
    }
    return Caller.startsWithAny(file.getPath(), IGNORED) ? null : file;
  }

  private static String jdkFolder() {
    File home = new File(System.getProperty("java.home"));
    return home.getName().equals("jre") ? home.getParent() : home.getPath();
  }

  private static final class Access extends Hook {
    private final String kind;

    Access(String kind) {
      super(false);
      this.kind = kind;
    }

    @Override
    protected Object enter(Object self, Object first, Object second) {
      read(kind, fileOf(self instanceof File ? self : first));
      return null;
    }
  }
}
