package footpath;

import com.fasterxml.jackson.databind.JsonNode;

/** A recommended item. */
public record Hit(String item, double score, String whyJson, String fieldsJson) {
  /** Has "text", a sentence fit to show, its code "reason", "model", and what counted most. */
  public JsonNode why() {
    return Json.read(whyJson);
  }

  /** An object of what {@link Query#fields} named. */
  public JsonNode fields() {
    return Json.read(fieldsJson == null ? "{}" : fieldsJson);
  }
}
