package footpath;

import static footpath.C.LIBRARY;

import com.sun.jna.Pointer;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * The hits, best first, or the filter that left none.
 *
 * @param request the impression's id, if the query had a placement, for the events that follow
 * @param arm the person's, if an experiment runs at the placement
 */
public record Answer(
    List<Hit> hits, Optional<Empty> empty, Optional<String> request, Optional<String> arm) {
  /** The key of a query that left no item, the attribute at fault or null, and a sentence. */
  public record Empty(String filter, String attribute, String text) {}

  static Answer take(Pointer answer, Query query) {
    boolean isPlaced = query.has("placement");
    // An arm may ask for fields that the query does not.
    boolean hasFields = isPlaced || query.has("fields");
    try {
      List<Hit> hits =
          LongStream.range(0, LIBRARY.footpath_answer_count(answer))
              .mapToObj(
                  at ->
                      new Hit(
                          LIBRARY.footpath_answer_item(answer, at),
                          LIBRARY.footpath_answer_score(answer, at),
                          LIBRARY.footpath_answer_why(answer, at),
                          hasFields ? LIBRARY.footpath_answer_fields(answer, at) : null))
              .toList();
      return new Answer(
          hits,
          Optional.ofNullable(hits.isEmpty() ? LIBRARY.footpath_answer_empty(answer) : null)
              .map(Json::read)
              .map(
                  json ->
                      new Empty(
                          json.get("filter").asText(),
                          json.path("attribute").textValue(),
                          json.get("text").asText())),
          Optional.ofNullable(isPlaced ? LIBRARY.footpath_answer_request(answer) : null),
          Optional.ofNullable(isPlaced ? LIBRARY.footpath_answer_arm(answer) : null));
    } finally {
      LIBRARY.footpath_answer_free(answer);
    }
  }
}
