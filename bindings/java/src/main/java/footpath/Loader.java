package footpath;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.UUID;

/** Loads the library that the jar carries for this platform, or else an installed one. */
final class Loader {
  private static final String FILE = "libfootpath.so.1";
  private static final String RESOURCES = "native/" + Platform.RESOURCE_PREFIX + "/";

  private Loader() {}

  static C load() {
    // JNA's own RTLD_GLOBAL would mix our SQLite and ICU with those of other native libraries.
    int rtldNow = 2;
    Map<String, ?> options =
        Map.of(Library.OPTION_STRING_ENCODING, "UTF-8", Library.OPTION_OPEN_FLAGS, rtldNow);
    String library = FILE;
    String cure = "install Footpath, or add its lib folder to LD_LIBRARY_PATH";
    try (InputStream index = Loader.class.getResourceAsStream(RESOURCES + "SHA256SUMS")) {
      if (index != null) {
        cure = "-Dfootpath.cache=FOLDER names a folder to unpack it in, which must allow programs";
        library = unpack(index.readAllBytes()).resolve("lib").resolve(FILE).toString();
      }
      return Native.load(library, C.class, options);
    } catch (IOException | UnsatisfiedLinkError cause) {
      throw new IllegalStateException("cannot load " + library + ": " + cure, cause);
    }
  }

  /** The system's loader reads only real files, and plugins are looked for at every open. */
  private static Path unpack(byte[] index) throws IOException {
    String version = UUID.nameUUIDFromBytes(index).toString();
    String chosen = System.getProperty("footpath.cache");
    if (chosen != null) {
      return fill(Path.of(chosen, version).toAbsolutePath(), index, false);
    }
    try {
      return fill(userCache().resolve("footpath").resolve(version), index, false);
    } catch (IOException noHome) {
      // Anyone could have prepared a folder with a known name there.
      return fill(Files.createTempDirectory("footpath-").toAbsolutePath(), index, true);
    }
  }

  private static Path userCache() throws IOException {
    Path named = Path.of(System.getenv().getOrDefault("XDG_CACHE_HOME", ""));
    Path cache = named.isAbsolute() ? named : Path.of(System.getProperty("user.home"), ".cache");
    if (!cache.isAbsolute()) {
      throw new IOException("this account has no home folder");
    }
    return cache;
  }

  private static Path fill(Path folder, byte[] index, boolean temporary) throws IOException {
    var ownerOnly =
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));
    for (String line : new String(index, StandardCharsets.UTF_8).split("\n")) {
      String name = line.split(" +", 2)[1];
      Path file = folder.resolve(name);
      if (temporary) {
        deleteOnExit(file, folder);
      }
      if (!Files.exists(file)) {
        Files.createDirectories(file.getParent(), ownerOnly);
        copy(name, file);
      }
    }
    return folder;
  }

  /** Java deletes in the reverse order, so a folder is named before its files. */
  private static void deleteOnExit(Path path, Path top) {
    if (!path.equals(top)) {
      deleteOnExit(path.getParent(), top);
    }
    path.toFile().deleteOnExit();
  }

  /** The file appears whole or not at all, whatever other processes do, and if this one dies. */
  private static void copy(String name, Path file) throws IOException {
    Path draft = Files.createTempFile(file.getParent(), null, null);
    try (InputStream from = Loader.class.getResourceAsStream(RESOURCES + name);
        FileChannel to = FileChannel.open(draft, StandardOpenOption.WRITE)) {
      if (from == null) {
        throw new IOException("the jar lacks " + name);
      }
      from.transferTo(Channels.newOutputStream(to));
      to.force(false);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
