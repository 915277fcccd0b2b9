package footpath

// #include <footpath.h>
import "C"

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"time"
)

// Query asks what a person should see next. If Categories or Among is empty but not nil, it admits
// nothing.
type Query struct {
	Model          string
	User           string   // brings in the history, whose latest session is the live one
	Session        []string // oldest first; stands in for the live session
	SessionID      string   // the events stored under it are the live session; Session follows
	SimilarTo      string   // asks for items like this one, instead of a session's next
	K              int      // how many hits; left unset, 10
	Offset         int
	KeepSeen       bool     // offer items in the history and the session too
	NoFallback     bool     // do not fill a short list with popular items
	Categories     []string // admits items that have any of these
	Among          []string // admits these items alone
	Exclude        []string
	Boost          map[string]float64 // a factor for each category
	MaxPerCategory int
	HalfLife       time.Duration  // for the model "trending"
	TogetherWith   []string       // asks what goes into one order with these
	Rank           []string       // gives each of these once, in this person's order
	RankScores     []float64      // your own score for each item of Rank, to blend with
	SeenTypes      []string       // only events of these types make an item count as seen
	Where          map[string]any // a condition on attributes, such as {"price": {"$lt": 20}}
	MaxPer         map[string]int // a cap on each value of an attribute
	Pin            map[string]int // each item's position, counted from 1
	Fields         []string       // the attributes, or "title", to give with each hit
	Placement      string         // where the answer is shown; it is then stored as an impression
	NoAdapt        bool           // at a placement, neither learn from what was ignored nor try new items
	NoHits         bool           // asks for a k of 0, which K cannot tell from unset
}

// Hit is a recommended item.
type Hit struct {
	Item  string  `json:"item"`
	Score float64 `json:"score"`
	// Why has "text", a sentence fit to show, its code "reason", "model", and what counted most.
	Why json.RawMessage `json:"why"`
	// Fields is an object of what the query's Fields named, or nil.
	Fields json.RawMessage `json:"fields,omitempty"`
}

// Answer has the hits, best first, or why there are none.
type Answer struct {
	Hits  []Hit  `json:"items"`
	Empty *Empty `json:"empty,omitempty"` // nil unless a filter left no item
	// Request is the impression's id, if the query had a Placement. Give it to the events that follow.
	Request string `json:"request,omitempty"`
	// Arm is the person's, if an experiment runs at the placement.
	Arm string `json:"arm,omitempty"`
}

// Empty names the key of a query that left no item, and has a sentence on it.
type Empty struct {
	Filter    string `json:"filter"`
	Attribute string `json:"attribute,omitempty"` // the one in Where that did it, if any
	Text      string `json:"text"`
}

// UserScore says how likely a user is to want an item.
type UserScore struct {
	User  string  `json:"user"`
	Score float64 `json:"score"`
}

// more has the keys that footpath_query has no field for. It is nil if none is set.
func (query *Query) more() Options {
	if query.TogetherWith == nil && query.Rank == nil && query.RankScores == nil && query.SeenTypes == nil &&
		query.Where == nil && query.MaxPer == nil && query.Pin == nil && query.Fields == nil &&
		query.Placement == "" && !query.NoAdapt && !query.NoHits {
		return nil
	}
	more := Options{
		"together_with": query.TogetherWith,
		"rank":          query.Rank,
		"rank_scores":   query.RankScores,
		"seen":          query.SeenTypes,
		"where":         query.Where,
		"max_per":       query.MaxPer,
		"pin":           query.Pin,
		"fields":        query.Fields,
	}
	if query.Placement != "" {
		more["placement"] = query.Placement
	}
	if query.NoAdapt {
		more["adapt"] = false
	}
	if query.NoHits {
		more["k"] = 0
	}
	return more
}

func (c *call) query(query Query) *C.footpath_query {
	boosted := slices.Sorted(maps.Keys(query.Boost))
	firstFactor, factors := lend[C.double](c, len(boosted))
	for at, category := range boosted {
		factors[at] = C.double(query.Boost[category])
	}
	result := &C.footpath_query{
		size:             C.sizeof_footpath_query,
		k:                count(query.K, "K"),
		offset:           count(query.Offset, "Offset"),
		model:            c.optional(query.Model),
		user:             c.optional(query.User),
		session:          c.list(query.Session),
		similar_to:       c.optional(query.SimilarTo),
		categories:       c.list(query.Categories),
		among:            c.list(query.Among),
		exclude:          c.list(query.Exclude),
		boost_categories: c.list(boosted),
		boost_factors:    firstFactor,
		max_per_category: count(query.MaxPerCategory, "MaxPerCategory"),
		session_id:       c.optional(query.SessionID),
		half_life:        C.double(query.HalfLife.Seconds()),
		json:             c.json(query.more()),
	}
	if query.KeepSeen {
		result.flags |= C.FOOTPATH_KEEP_SEEN
	}
	if query.NoFallback {
		result.flags |= C.FOOTPATH_NO_FALLBACK
	}
	return result
}

// Recommend returns hits, best first. An unknown user or item is no error.
func (e *Engine) Recommend(query Query) ([]Hit, error) {
	answer, err := e.Answer(query)
	return answer.Hits, err
}

// Answer is [Engine.Recommend], with the request, the arm, and the filter that emptied the list.
func (e *Engine) Answer(query Query) (Answer, error) {
	var answer *C.footpath_answer
	_, err := e.run(func(c *call) *C.footpath_error {
		return C.footpath_recommend(c.engine, c.query(query), &answer)
	})
	if err != nil {
		return Answer{}, err
	}
	defer C.footpath_answer_free(answer)
	hits := make([]Hit, C.footpath_answer_count(answer))
	for at := range hits {
		hits[at] = Hit{
			Item:  C.GoString(C.footpath_answer_item(answer, C.size_t(at))),
			Score: float64(C.footpath_answer_score(answer, C.size_t(at))),
			Why:   json.RawMessage(C.GoString(C.footpath_answer_why(answer, C.size_t(at)))),
		}
		// An arm may ask for fields that the query does not.
		if len(query.Fields) > 0 || query.Placement != "" {
			if fields := C.footpath_answer_fields(answer, C.size_t(at)); fields != nil {
				hits[at].Fields = json.RawMessage(C.GoString(fields))
			}
		}
	}
	result := Answer{Hits: hits}
	if query.Placement != "" {
		result.Request = C.GoString(C.footpath_answer_request(answer))
		result.Arm = C.GoString(C.footpath_answer_arm(answer))
	}
	if len(hits) == 0 && C.footpath_answer_empty(answer) != nil {
		result.Empty, err = decode[*Empty](C.GoString(C.footpath_answer_empty(answer)), nil)
	}
	return result, err
}

// Audience lists those most likely to want an item, best first. Its options are "k", "model" and
// "seen".
func (e *Engine) Audience(ctx context.Context, item string, options Options) ([]UserScore, error) {
	audience, err := decode[struct{ Users []UserScore }](e.run(func(c *call) *C.footpath_error {
		return C.footpath_audience(c.engine, c.text(item), c.json(options), progress, c.listen(ctx, nil), c.out())
	}))
	return audience.Users, err
}

// RecommendJSON answers a query in JSON with JSON, as a web service would pass them on. The keys
// of defaults, which may be empty, stand in for those left out.
func (e *Engine) RecommendJSON(query, defaults string) (string, error) {
	return e.run(func(c *call) *C.footpath_error {
		return C.footpath_recommend_json(c.engine, c.text(query), c.optional(defaults), c.out())
	})
}

// RecommendAll writes one JSON object that maps every item to the hits for a session of that item
// alone. The query, which may be nil, sets the model, k and the filters.
func (e *Engine) RecommendAll(ctx context.Context, w io.Writer, query Options) error {
	return errorOf(e.run(func(c *call) *C.footpath_error {
		return C.footpath_recommend_all(c.engine, c.json(query), sink, progress, c.listen(ctx, w))
	}))
}
