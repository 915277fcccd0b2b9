package footpath;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An A/B test at a placement. */
public final class Experiment {
  private final String placement;
  private final List<Map<String, ?>> arms = new ArrayList<>();
  private String goal;

  public Experiment(String placement) {
    this.placement = placement;
  }

  /**
   * Adds an arm. The first is the control. The query has keys as in JSON, such as "max_per", which
   * stand in for what a {@link Query} does not set.
   */
  public Experiment arm(String name, Map<String, ?> query) {
    arms.add(Map.of("name", name, "query", new LinkedHashMap<>(query)));
    return this;
  }

  /** What the arms are judged by: "clicks", if not set, or "conversions". */
  public Experiment goal(String goal) {
    this.goal = goal;
    return this;
  }

  Map<String, ?> definition() {
    Map<String, Object> definition = new LinkedHashMap<>();
    definition.put("placement", placement);
    definition.put("arms", arms);
    definition.put("goal", goal);
    return definition;
  }
}
