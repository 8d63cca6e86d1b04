package io.finerts.agent.record;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;

/**
 * This JVM's recording: one JSON array per line, whose first item names the kind of record.
 * docs/architecture.md lists the kinds. A journal that lacks the last record is not trusted.
 */
public final class Journal {
  private static final int BUFFER = 1 << 16;
  private static final int LONGEST_TEXT = 1 << 18;
  private static final StringBuilder PENDING = new StringBuilder();
  private static OutputStream out;

  private Journal() {}

  public static synchronized void open(File folder) throws IOException {
    // Not createTempFile: its SecureRandom takes 20 ms to start.
    File file;
    do {
      file = new File(folder, System.currentTimeMillis() + "-" + System.nanoTime() + ".jsonl");
    } while (!file.createNewFile());
    out = new FileOutputStream(file);
  }

  public static synchronized void write(Object... items) {
    PENDING.append('[');
    for (int i = 0; i < items.length; i++) {
      append(i == 0, items[i]);
    }
    PENDING.append("]\n");
    if (PENDING.length() > BUFFER) {
      flush();
      PENDING.trimToSize();
    }
  }

  /** Says that the recording has a hole. No test of this JVM then gets a footprint. */
  public static void fault(String where, Throwable failure) {
    write("fault", where + ": " + failure);
  }

  public static synchronized void flush() {
    try {
      if (out != null) {
        out.write(PENDING.toString().getBytes(StandardCharsets.US_ASCII));
      }
    } catch (IOException failure) {
      out = null;
    }
    PENDING.setLength(0);
  }

  static synchronized void end() {
    write("end");
    flush();
    out = null;
  }

  private static void append(boolean first, Object item) {
    if (!first) {
      PENDING.append(',');
    }
    if (item instanceof String) {
      quote((String) item);
    } else if (item instanceof BitSet) {
      PENDING.append('[');
      BitSet bits = (BitSet) item;
      int lowest = bits.nextSetBit(0);
      for (int bit = lowest; bit >= 0; bit = bits.nextSetBit(bit + 1)) {
        PENDING.append(bit == lowest ? "" : ",").append(bit);
      }
      PENDING.append(']');
    } else if (item instanceof Iterable) {
      PENDING.append('[');
      boolean start = true;
      for (Object element : (Iterable<?>) item) {
        append(start, element);
        start = false;
      }
      PENDING.append(']');
    } else {
      PENDING.append(item);
    }
  }

  private static void quote(String text) {
    PENDING.append('"');
    for (int i = 0; i < Math.min(text.length(), LONGEST_TEXT); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c > '~' || c == '"' || c == '\\') {
        PENDING.append("\\u").append(Integer.toHexString(c | 0x10000), 1, 5);
      } else {
        PENDING.append(c);
      }
    }
    PENDING.append('"');
  }
}
