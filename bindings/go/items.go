package footpath

// #include <footpath.h>
import "C"

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// Visibility says whether an item may be recommended.
type Visibility uint32

// The visibilities that [Engine.PutItems] can set.
const (
	Unchanged Visibility = C.FOOTPATH_UNCHANGED
	Visible   Visibility = C.FOOTPATH_VISIBLE
	Hidden    Visibility = C.FOOTPATH_HIDDEN
)

// Item is a change to an item. A nil field keeps what is stored, and an empty one clears it.
type Item struct {
	Item       string
	Title      *string
	Text       *string
	Categories []string
	Visibility Visibility
	Published  *time.Time // it is not served before this
	Expires    *time.Time // it is not served from this time on
	// Attributes changes those that it names, to a number, a bool, a string or a []string. A nil
	// value removes one.
	Attributes map[string]any
	Vector     []float32 // from any model, and as long as the other items'
}

// Embedding is an item's text as it was at a revision, and the vector that a model makes of it.
type Embedding struct {
	Item     string    `json:"item"`
	Revision int64     `json:"revision"`
	Text     string    `json:"text"`
	Vector   []float32 `json:"vector"`
}

// TextsToEmbed is a batch of items to embed.
type TextsToEmbed struct {
	Items     []Embedding `json:"items"`
	Remaining *int64      `json:"remaining"` // in all; nil after the first batch
	Next      int64       `json:"next"`      // the option "after" for the next batch
	Model     *string     `json:"model"`     // that made the stored vectors, or nil
}

func itemTime(at *time.Time) C.int64_t {
	switch {
	case at == nil:
		return 0
	case at.IsZero() || at.UnixMilli() == 0:
		return math.MinInt64 // FOOTPATH_NO_TIME
	}
	return C.int64_t(at.UnixMilli())
}

// PutItems adds, changes, hides or shows items: all or none.
func (e *Engine) PutItems(items ...Item) error {
	return errorOf(e.run(func(c *call) *C.footpath_error {
		first, array := lend[C.footpath_item](c, len(items))
		for at, item := range items {
			categories := c.list(item.Categories)
			array[at] = C.footpath_item{
				size:           C.sizeof_footpath_item,
				visibility:     C.uint32_t(item.Visibility),
				item:           c.text(item.Item),
				categories:     categories.values,
				category_count: categories.count,
				published:      itemTime(item.Published),
				expires:        itemTime(item.Expires),
				attributes:     c.json(item.Attributes),
			}
			if item.Vector != nil {
				start, numbers := lend[float32](c, len(item.Vector))
				array[at].vector = (*C.float)(start)
				array[at].vector_size = C.size_t(copy(numbers, item.Vector))
			}
			if item.Title != nil {
				array[at].title = c.text(*item.Title)
			}
			if item.Text != nil {
				array[at].text = c.text(*item.Text)
			}
		}
		return C.footpath_put_items(c.engine, first, C.size_t(len(items)))
	}))
}

// PutItemsJSON does the same for a JSON list, as a web service would pass it on.
func (e *Engine) PutItemsJSON(items string) (Report, error) {
	return decode[Report](e.run(func(c *call) *C.footpath_error {
		return C.footpath_put_items_json(c.engine, c.text(items), c.out())
	}))
}

// DeleteItems drops all that describes the items, vectors too, and stops serving them.
func (e *Engine) DeleteItems(items ...string) error {
	return errorOf(e.run(func(c *call) *C.footpath_error {
		list := c.list(items)
		return C.footpath_delete_items(c.engine, list.values, list.count)
	}))
}

// ClearVectors removes every item's vector, so that another model's can follow.
func (e *Engine) ClearVectors() (Report, error) {
	return decode[Report](e.run(func(c *call) *C.footpath_error {
		return C.footpath_clear_vectors(c.engine, c.out())
	}))
}

// TextsToEmbed gives the next items whose text has yet to be embedded.
func (e *Engine) TextsToEmbed(options Options) (TextsToEmbed, error) {
	return decode[TextsToEmbed](e.run(func(c *call) *C.footpath_error {
		return C.footpath_texts_to_embed(c.engine, c.json(options), c.out())
	}))
}

// PutEmbeddings stores the items of [Engine.TextsToEmbed] with their vectors filled in. It passes
// over those whose text has changed since.
func (e *Engine) PutEmbeddings(model string, items ...Embedding) (Report, error) {
	for _, item := range items {
		// JSON can carry neither, and its error would not name the item.
		if slices.ContainsFunc(item.Vector, func(x float32) bool { return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) }) {
			return nil, invalid(fmt.Sprintf("the vector of the item %q has NaN or infinity", item.Item))
		}
	}
	return decode[Report](e.run(func(c *call) *C.footpath_error {
		batch := Options{"model": model, "items": append([]Embedding{}, items...)}
		return C.footpath_put_embeddings(c.engine, c.json(batch), c.out())
	}))
}
