package footpath.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import footpath.Answer;
import footpath.Embedding;
import footpath.Engine;
import footpath.Event;
import footpath.Experiment;
import footpath.Footpath;
import footpath.FootpathException;
import footpath.Hit;
import footpath.Item;
import footpath.Progress;
import footpath.Query;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;

/** Plays the scenario's steps through the Java binding. See bindings/scenario/README.md. */
public final class Driver {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static Engine engine;
  private static List<byte[]> held;
  private static Answer lastAnswer;

  private Driver() {}

  public static void main(String[] arguments) throws IOException {
    for (var steps = JSON.readerFor(JsonNode.class).<JsonNode>readValues(System.in);
        steps.hasNext(); ) {
      Map<String, ?> reply;
      try {
        reply = Collections.singletonMap("result", play(steps.next()));
      } catch (FootpathException error) {
        reply = Map.of("error", error.name(), "message", error.getMessage());
      } catch (IllegalStateException error) {
        // CancellationException is one too.
        boolean cancelled = error instanceof CancellationException && Thread.interrupted();
        reply = Map.of("error", cancelled ? "cancelled" : "closed", "message", error.getMessage());
      }
      System.out.write(JSON.writeValueAsBytes(reply));
      System.out.println();
    }
  }

  private static Object play(JsonNode step) {
    Map<String, Object> options = map(step.get("options"));
    Path path = Path.of(step.path("path").asText());
    String user = text(step, "user");
    Thread caller = Thread.currentThread();
    Progress progress =
        step.has("cancel") ? (stage, done, total) -> caller.interrupt() : Progress.NONE;
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    return switch (text(step, "call")) {
      case "version" -> Footpath.version();
      case "describe" -> Footpath.describe();
      case "plugins" -> Footpath.plugins(options);
      case "check_plugin" -> Footpath.checkPlugin(path, options, progress);
      case "open" -> nothing(() -> engine = Engine.open(path, options));
      case "close" -> nothing(engine::close);
      case "configure" -> engine.configure(options);
      case "warnings" -> engine.warnings();
      case "stats" -> engine.stats();
      case "maintain" -> engine.maintain(progress);
      case "backup" -> nothing(() -> engine.backup(path, progress));
      case "restore" -> Footpath.restore(path, Path.of(text(step, "backup")), options, progress);
      case "check" -> Footpath.check(path, options, progress);
      case "import" ->
          engine.importFiles(
              texts(step.get("paths")).stream().map(Path::of).toList(), options, progress);
      case "imports" -> engine.imports();
      case "undo_import" -> engine.undoImport(step.get("import").asLong(), progress);
      case "observe" ->
          nothing(
              () -> engine.observe(step.get("events").valueStream().map(Driver::event).toList()));
      case "observe_json" -> engine.observeJson(text(step, "text"), options);
      case "export" -> {
        engine.export(output, options);
        yield output.toString(UTF_8);
      }
      case "expire" -> engine.expire();
      case "visitor_id" -> engine.visitorId(text(step, "address"), text(step, "user_agent"));
      case "item_id" -> engine.itemId(text(step, "url"));
      case "put_items" ->
          nothing(
              () -> engine.putItems(step.get("items").valueStream().map(Driver::item).toList()));
      case "delete_items" -> nothing(() -> engine.deleteItems(texts(step.get("items"))));
      case "clear_vectors" -> engine.clearVectors();
      case "texts_to_embed" -> engine.textsToEmbed(options);
      case "put_items_json" -> engine.putItemsJson(text(step, "text"));
      case "put_embeddings" ->
          engine.putEmbeddings(
              text(step, "model"),
              List.of(JSON.convertValue(step.get("items"), Embedding[].class)));
      case "put_user" -> nothing(() -> engine.putUser(user, text(step, "text")));
      case "merge_users" -> nothing(() -> engine.mergeUsers(text(step, "visitor"), user));
      case "forget" -> engine.forget(texts(step.get("users")));
      case "profile" -> engine.profile(user, options);
      case "mute" -> nothing(() -> engine.mute(user, options));
      case "train" -> engine.train(options, progress);
      case "models" -> engine.models();
      case "drop_model" -> nothing(() -> engine.dropModel(text(step, "model")));
      case "clusters" -> engine.clusters(options);
      case "segment" ->
          engine.segment(map(step.get("query"))).stream().boxed().findAny().orElse(null);
      case "evaluate" -> engine.evaluate(options, progress);
      case "report" ->
          Map.of(
              "summary", engine.report(output, options, progress), "page", output.toString(UTF_8));
      case "pack" -> hold(engine.pack(options, progress), JSON.nullNode());
      case "unpack" -> engine.unpack(held, progress);
      case "count_shards" -> {
        var counts = engine.countShards(step.has("earlier") ? held : List.of(), options, progress);
        yield hold(counts.parcels(), counts.report());
      }
      case "sum_shard" -> hold(List.of(engine.sumShard(held, options, progress)), JSON.nullNode());
      case "merge_shards" -> engine.mergeShards(held, options, progress);
      case "recommend" ->
          step.has("shown")
              ? show(query(step.get("query")))
              : step.has("why_empty")
                  ? engine.answer(query(step.get("query"))).empty().orElse(null)
                  : engine.recommend(query(step.get("query"))).stream().map(Driver::hit).toList();
      case "start_experiment" ->
          engine.startExperiment(text(step, "name"), experiment(step.get("definition")));
      case "stop_experiment" -> engine.stopExperiment(text(step, "name"));
      case "results" -> engine.results(options);
      case "audience" -> engine.audience(text(step, "item"), options, progress);
      case "recommend_json" -> engine.recommendJson(text(step, "text"), text(step, "defaults"));
      case "recommend_all" -> {
        engine.recommendAll(output, map(step.get("query")), progress);
        yield output.toString(UTF_8);
      }
      default -> throw new IllegalArgumentException("no such call: " + step);
    };
  }

  private static Object hold(List<byte[]> parcels, JsonNode report) {
    held = parcels;
    return Map.of(
        "sizes", parcels.stream().map(parcel -> parcel.length).toList(), "report", report);
  }

  private static JsonNode show(Query query) {
    lastAnswer = engine.answer(query);
    return JSON.createObjectNode()
        .putPOJO("items", lastAnswer.hits().stream().map(Hit::item).toList())
        .put("stored", lastAnswer.request().isPresent())
        .put("arm", lastAnswer.arm().orElse(null));
  }

  private static Experiment experiment(JsonNode given) {
    Experiment experiment = new Experiment(text(given, "placement")).goal(text(given, "goal"));
    given.get("arms").forEach(arm -> experiment.arm(text(arm, "name"), map(arm.get("query"))));
    return experiment;
  }

  private static JsonNode hit(Hit hit) {
    var json = JSON.createObjectNode().put("item", hit.item()).put("score", hit.score());
    json.set("why", hit.why());
    return hit.fieldsJson() == null ? json : json.set("fields", hit.fields());
  }

  private static Event event(JsonNode given) {
    Event event = new Event().quantity(given.path("quantity").asDouble());
    given.optional("rating").map(JsonNode::asDouble).ifPresent(event::rating);
    given.optional("request").flatMap(last -> lastAnswer.request()).ifPresent(event::request);
    return event
        .user(text(given, "user"))
        .session(text(given, "session"))
        .item(text(given, "item"))
        .type(text(given, "type"))
        .text(text(given, "text"))
        .time(time(given, "time"))
        .weight(given.path("weight").asDouble())
        .bytes(given.path("bytes").asInt());
  }

  private static Item item(JsonNode given) {
    Item item = new Item(text(given, "item")).title(text(given, "title")).text(text(given, "text"));
    given.optional("categories").map(Driver::texts).ifPresent(item::categories);
    given.optional("hidden").map(JsonNode::asBoolean).ifPresent(item::hidden);
    given.optional("attributes").map(Driver::map).ifPresent(item::attributes);
    item.vector(JSON.convertValue(given.get("vector"), float[].class));
    return item.published(time(given, "published")).expires(time(given, "expires"));
  }

  private static Query query(JsonNode given) {
    Query query = new Query();
    given.forEachEntry(
        (key, value) -> {
          switch (key) {
            case "model" -> query.model(value.asText());
            case "user" -> query.user(value.asText());
            case "session" -> query.session(texts(value));
            case "similar_to" -> query.similarTo(value.asText());
            case "session_id" -> query.sessionId(value.asText());
            case "half_life" -> query.halfLife(Duration.ofSeconds(value.asLong()));
            case "k" -> query.k(value.asInt());
            case "offset" -> query.offset(value.asInt());
            case "seen" -> {
              query.keepSeen(value.asText().equals("keep"));
              if (value.isArray()) {
                query.seenTypes(texts(value));
              }
            }
            case "together_with" -> query.togetherWith(texts(value));
            case "rank" -> query.rank(texts(value));
            case "rank_scores" ->
                query.rankScores(value.valueStream().map(JsonNode::asDouble).toList());
            case "where" -> query.where(map(value));
            case "max_per" -> query.maxPer(JSON.convertValue(value, new TypeReference<>() {}));
            case "pin" -> query.pin(JSON.convertValue(value, new TypeReference<>() {}));
            case "fields" -> query.fields(texts(value));
            case "placement" -> query.placement(value.asText());
            case "adapt" -> query.adapt(value.asBoolean());
            case "fallback" -> query.fallback(value.asBoolean());
            case "categories" -> query.categories(texts(value));
            case "among" -> query.among(texts(value));
            case "exclude" -> query.exclude(texts(value));
            case "boost" -> query.boost(JSON.convertValue(value, new TypeReference<>() {}));
            case "max_per_category" -> query.maxPerCategory(value.asInt());
            default -> throw new IllegalArgumentException("no such key: " + key);
          }
        });
    return query;
  }

  private static Object nothing(Runnable call) {
    call.run();
    return null;
  }

  private static String text(JsonNode object, String key) {
    return object.path(key).textValue();
  }

  private static Instant time(JsonNode object, String key) {
    return object.has(key) ? Instant.ofEpochMilli(object.get(key).asLong()) : null;
  }

  private static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  private static Map<String, Object> map(JsonNode object) {
    return JSON.convertValue(object, new TypeReference<>() {});
  }
}
