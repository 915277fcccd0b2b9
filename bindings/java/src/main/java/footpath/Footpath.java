package footpath;

import static footpath.C.LIBRARY;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.jna.Pointer;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;

/** What needs no open database. */
public final class Footpath {
  private Footpath() {}

  /** The library's version, such as "1.1.0". */
  public static String version() {
    return LIBRARY.footpath_version();
  }

  /** Declares the stored settings and each call's options, with their defaults. */
  public static JsonNode describe() {
    return json(c -> LIBRARY.footpath_describe(c.out));
  }

  /** Lists the plugins with their settings, and the files that did not load. */
  public static JsonNode plugins(Map<String, ?> options) {
    return json(c -> LIBRARY.footpath_plugins(c.arena.json(options), c.out));
  }

  /** Runs the behavioural suite on a plugin, inside this process. */
  public static JsonNode checkPlugin(Path path, Map<String, ?> options, Progress progress) {
    return json(
        c ->
            LIBRARY.footpath_check_plugin(
                c.arena.text(path.toString()),
                c.arena.json(options),
                c.progress(progress),
                null,
                c.out));
  }

  /** Replaces the content of a database, which may be in use, with a backup's, in one step. */
  public static JsonNode restore(
      Path path, Path backup, Map<String, ?> options, Progress progress) {
    return json(
        c ->
            LIBRARY.footpath_restore(
                c.arena.text(path.toString()),
                c.arena.text(backup.toString()),
                c.arena.json(options),
                c.progress(progress),
                null,
                c.out));
  }

  /** Verifies all that a database stores. Damage is no error: see "sound" and "problems". */
  public static JsonNode check(Path path, Map<String, ?> options, Progress progress) {
    return json(
        c ->
            LIBRARY.footpath_check(
                c.arena.text(path.toString()),
                c.arena.json(options),
                c.progress(progress),
                null,
                c.out));
  }

  private static JsonNode json(Function<Call, Pointer> body) {
    return Json.read(Call.run(null, body, Call::takeText));
  }
}
