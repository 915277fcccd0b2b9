package footpath;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class EngineTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();
  private Path path;
  private Engine engine;

  @Before
  public void train() {
    path = folder.getRoot().toPath().resolve("test.db");
    engine = Engine.open(path, Map.of("plugin_paths", List.of(path.getParent())));
    engine.observe(List.of(new Event().user("1").item("a"), new Event().user("2").item("b")));
    engine.train(Map.of("model", "popular"), Progress.NONE);
  }

  @After
  public void close() {
    engine.close();
  }

  @Test
  public void aPathAmongOptionsIsTakenAsAPath() {
    assertEquals(List.of(), engine.warnings());
  }

  @Test
  public void anExceptionInProgressCancelsAndReachesTheCaller() {
    Progress fail =
        (stage, done, total) -> {
          throw new ArithmeticException();
        };
    assertThrows(ArithmeticException.class, () -> engine.train(Map.of("model", "pino"), fail));
    assertEquals(1, engine.models().size());
  }

  @Test
  public void aStreamThatFailsStopsTheExport() throws IOException {
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();
    assertThrows(UncheckedIOException.class, () -> engine.export(closed, Map.of()));
  }

  @Test
  public void aRunningCallOutlastsCloseAndGarbageCollection() {
    engine.train(
        Map.of("model", "popular", "as", "second"),
        (stage, done, total) -> {
          engine.close();
          System.gc();
        });
    assertThrows(IllegalStateException.class, engine::stats);
    try (Engine reopened = Engine.open(path)) {
      assertEquals("second", reopened.models().get(1).get("name").asText());
    }
  }

  @Test
  public void aTimeInTheWrongUnitIsRefused() {
    for (Instant time :
        List.of(Instant.ofEpochMilli(1_709_650_800L), Instant.ofEpochSecond(1_709_650_800_000L))) {
      Event event = new Event().user("1").item("a").time(time);
      assertEquals(1, assertThrows(FootpathException.class, () -> engine.observe(event)).code());
    }
    assertEquals(2, engine.stats().events());
  }

  @Test
  public void aDefaultThatIsSpelledOutOverrulesTheArm() {
    Map<String, ?> keep = Map.of("seen", "keep");
    engine.startExperiment("seen", new Experiment("home").arm("a", keep).arm("b", keep));
    engine.observe(new Event().user("new").item("z"));
    Query query = new Query().user("new").among(List.of("z")).placement("home");
    assertEquals(1, engine.recommend(query).size());
    assertEquals(0, engine.recommend(query.keepSeen(false)).size());
  }

  @Test
  public void whatCWouldMisreadIsRefused() {
    Event event = new Event().user("\ud800").item("a");
    assertEquals(1, assertThrows(FootpathException.class, () -> engine.observe(event)).code());
    assertThrows(FootpathException.class, () -> new Query().k(-1));
    assertEquals(2, engine.stats().events());
  }
}
