// Command driver plays the scenario's steps through the Go binding. See bindings/scenario/README.md.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"strings"
	"time"

	"footpath.invalid/footpath"
)

type step struct {
	Call, Path, Backup, Address, URL, User, Visitor, Text, Defaults, Model, Item, Name string

	UserAgent              string `json:"user_agent"`
	Paths, Users           []string
	Options                footpath.Options
	Query, Items           json.RawMessage
	Cancel, Earlier, Shown bool
	Definition             footpath.Experiment
	Import                 int64
	WhyEmpty               bool `json:"why_empty"`
	Events                 []struct {
		footpath.Event
		Time int64
	}
}

func parse[Value any](text json.RawMessage) (value Value) {
	if text != nil {
		if err := json.Unmarshal(text, &value); err != nil {
			log.Fatal(err)
		}
	}
	return value
}

func (s step) events() (events []footpath.Event) {
	for _, given := range s.Events {
		if given.Time != 0 {
			given.Event.Time = time.UnixMilli(given.Time)
		}
		if given.Request != "" {
			given.Request = lastAnswer.Request
		}
		events = append(events, given.Event)
	}
	return events
}

func itemTime(milliseconds *int64) *time.Time {
	if milliseconds == nil {
		return nil
	}
	var at time.Time
	if *milliseconds != 0 {
		at = time.UnixMilli(*milliseconds)
	}
	return &at
}

func (s step) items() (items []footpath.Item) {
	for _, given := range parse[[]struct {
		ID          string `json:"item"`
		Title, Text *string
		Categories  []string
		Hidden      *bool
		Published   *int64
		Expires     *int64
		Attributes  map[string]any
		Vector      []float32
	}](s.Items) {
		item := footpath.Item{Item: given.ID, Title: given.Title, Text: given.Text, Categories: given.Categories}
		item.Published, item.Expires = itemTime(given.Published), itemTime(given.Expires)
		item.Attributes, item.Vector = given.Attributes, given.Vector
		if given.Hidden != nil {
			item.Visibility = map[bool]footpath.Visibility{false: footpath.Visible, true: footpath.Hidden}[*given.Hidden]
		}
		items = append(items, item)
	}
	return items
}

func (s step) query() footpath.Query {
	given := parse[struct {
		footpath.Query
		Similar  string         `json:"similar_to"`
		Most     int            `json:"max_per_category"`
		Stored   string         `json:"session_id"`
		Seconds  float64        `json:"half_life"`
		Order    []string       `json:"together_with"`
		Scores   []float64      `json:"rank_scores"`
		Caps     map[string]int `json:"max_per"`
		Seen     json.RawMessage
		Fallback *bool
		Adapt    *bool
		Hits     *int `json:"k"`
	}](s.Query)
	given.SimilarTo, given.MaxPerCategory = given.Similar, given.Most
	given.SessionID, given.HalfLife = given.Stored, time.Duration(given.Seconds*float64(time.Second))
	given.TogetherWith, given.RankScores, given.MaxPer = given.Order, given.Scores, given.Caps
	given.KeepSeen = string(given.Seen) == `"keep"`
	if strings.HasPrefix(string(given.Seen), "[") {
		given.SeenTypes = parse[[]string](given.Seen)
	}
	given.NoFallback = given.Fallback != nil && !*given.Fallback
	given.NoAdapt = given.Adapt != nil && !*given.Adapt
	if given.Hits != nil {
		given.K, given.NoHits = *given.Hits, *given.Hits == 0
	}
	return given.Query
}

var (
	engine     *footpath.Engine
	held       []footpath.Parcel
	lastAnswer footpath.Answer
)

func hold(parcels []footpath.Parcel, report footpath.Report, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	held = parcels
	var sizes []int
	for _, parcel := range parcels {
		sizes = append(sizes, len(parcel))
	}
	return map[string]any{"sizes": sizes, "report": report}, nil
}

func show(query footpath.Query) (_ any, err error) {
	lastAnswer, err = engine.Answer(query)
	items := []string{}
	for _, hit := range lastAnswer.Hits {
		items = append(items, hit.Item)
	}
	reply := map[string]any{"items": items, "stored": lastAnswer.Request != "", "arm": nil}
	if lastAnswer.Arm != "" {
		reply["arm"] = lastAnswer.Arm
	}
	return reply, err
}

func play(s step) (any, error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if s.Cancel {
		ctx = footpath.WithProgress(ctx, func(string, uint64, uint64) { cancel() })
	}
	var output strings.Builder
	switch s.Call {
	case "version":
		return footpath.Version(), nil
	case "describe":
		return footpath.Describe()
	case "plugins":
		return footpath.Plugins(s.Options)
	case "check_plugin":
		return footpath.CheckPlugin(ctx, s.Path, s.Options)
	case "open":
		opened, err := footpath.Open(s.Path, s.Options)
		if err == nil {
			engine = opened
		}
		return nil, err
	case "close":
		return nil, engine.Close()
	case "configure":
		return engine.Configure(s.Options)
	case "warnings":
		return engine.Warnings()
	case "stats":
		return engine.Stats()
	case "maintain":
		return engine.Maintain(ctx)
	case "backup":
		return nil, engine.Backup(ctx, s.Path)
	case "restore":
		return footpath.Restore(ctx, s.Path, s.Backup, s.Options)
	case "check":
		return footpath.Check(ctx, s.Path, s.Options)
	case "import":
		return engine.Import(ctx, s.Paths, s.Options)
	case "imports":
		return engine.Imports()
	case "undo_import":
		return engine.UndoImport(ctx, s.Import)
	case "observe":
		return nil, engine.Observe(s.events()...)
	case "observe_json":
		return engine.ObserveJSON(s.Text, s.Options)
	case "export":
		err := engine.Export(ctx, &output, s.Options)
		return output.String(), err
	case "expire":
		return engine.Expire()
	case "visitor_id":
		return engine.VisitorID(s.Address, s.UserAgent)
	case "item_id":
		return engine.ItemID(s.URL)
	case "put_items":
		return nil, engine.PutItems(s.items()...)
	case "delete_items":
		return nil, engine.DeleteItems(parse[[]string](s.Items)...)
	case "clear_vectors":
		return engine.ClearVectors()
	case "texts_to_embed":
		texts, err := engine.TextsToEmbed(s.Options)
		items := []footpath.Options{}
		for _, one := range texts.Items {
			items = append(items, footpath.Options{"item": one.Item, "revision": one.Revision, "text": one.Text})
		}
		return footpath.Options{"items": items, "remaining": texts.Remaining, "next": texts.Next, "model": texts.Model}, err
	case "put_items_json":
		return engine.PutItemsJSON(s.Text)
	case "put_embeddings":
		return engine.PutEmbeddings(s.Model, parse[[]footpath.Embedding](s.Items)...)
	case "put_user":
		return nil, engine.PutUser(s.User, s.Text)
	case "merge_users":
		return nil, engine.MergeUsers(s.Visitor, s.User)
	case "forget":
		return engine.Forget(s.Users...)
	case "profile":
		return engine.Profile(s.User, s.Options)
	case "mute":
		return nil, engine.Mute(s.User, s.Options)
	case "train":
		return engine.Train(ctx, s.Options)
	case "models":
		return engine.Models()
	case "drop_model":
		return nil, engine.DropModel(s.Model)
	case "clusters":
		return engine.Clusters(s.Options)
	case "segment":
		segment, err := engine.Segment(parse[footpath.Options](s.Query))
		if segment < 0 {
			return nil, err
		}
		return segment, err
	case "evaluate":
		return engine.Evaluate(ctx, s.Options)
	case "report":
		summary, err := engine.Report(ctx, &output, s.Options)
		return map[string]any{"summary": summary, "page": output.String()}, err
	case "pack":
		parcels, err := engine.Pack(ctx, s.Options)
		return hold(parcels, nil, err)
	case "unpack":
		return engine.Unpack(ctx, held)
	case "count_shards":
		if !s.Earlier {
			held = nil
		}
		return hold(engine.CountShards(ctx, held, s.Options))
	case "sum_shard":
		sum, err := engine.SumShard(ctx, held, s.Options)
		return hold([]footpath.Parcel{sum}, nil, err)
	case "merge_shards":
		return engine.MergeShards(ctx, held, s.Options)
	case "recommend":
		if s.Shown {
			return show(s.query())
		}
		if s.WhyEmpty {
			answer, err := engine.Answer(s.query())
			return answer.Empty, err
		}
		return engine.Recommend(s.query())
	case "start_experiment":
		return engine.StartExperiment(s.Name, s.Definition)
	case "stop_experiment":
		return engine.StopExperiment(s.Name)
	case "results":
		return engine.Results(s.Options)
	case "audience":
		return engine.Audience(ctx, s.Item, s.Options)
	case "recommend_json":
		return engine.RecommendJSON(s.Text, s.Defaults)
	case "recommend_all":
		err := engine.RecommendAll(ctx, &output, parse[footpath.Options](s.Query))
		return output.String(), err
	}
	return nil, errors.New("no such call: " + s.Call)
}

func main() {
	for input := json.NewDecoder(os.Stdin); input.More(); {
		var next step
		if err := input.Decode(&next); err != nil {
			log.Fatal(err)
		}
		result, err := play(next)
		reply := map[string]any{"result": result}
		var failure *footpath.Error
		switch {
		case errors.As(err, &failure):
			reply = map[string]any{"error": failure.Name, "message": failure.Message}
		case errors.Is(err, context.Canceled):
			reply = map[string]any{"error": "cancelled"}
		case err != nil:
			log.Fatal(err)
		}
		if err := json.NewEncoder(os.Stdout).Encode(reply); err != nil {
			log.Fatal(err)
		}
	}
}
