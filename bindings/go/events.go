package footpath

// #include <footpath.h>
import "C"

import (
	"context"
	"io"
	"time"
)

// Event needs a User or a Session, and an Item or a Text.
type Event struct {
	User     string
	Session  string
	Item     string
	Type     string
	Text     string // what the user searched for
	Time     time.Time
	Weight   float64  // instead of the type's; below 0 is a dislike
	Bytes    int      // the page's size
	Rating   *float64 // on any scale; a low one counts against the item
	Quantity float64  // without a Type, it makes a purchase, or below 0 a return
	Request  string   // of the answer that led to it, which makes it a click or a conversion
}

// Import reads logs or event files, or what the option "kind" says.
func (e *Engine) Import(ctx context.Context, paths []string, options Options) (Report, error) {
	return decode[Report](e.run(func(c *call) *C.footpath_error {
		list := c.list(paths)
		return C.footpath_import(c.engine, list.values, list.count, c.json(options), progress, c.listen(ctx, nil), c.out())
	}))
}

// Imports lists the imports that can be undone, oldest first.
func (e *Engine) Imports() (Report, error) {
	return decode[Report](e.run(func(c *call) *C.footpath_error {
		return C.footpath_imports(c.engine, c.out())
	}))
}

// UndoImport takes back an import, and what models learned from it.
func (e *Engine) UndoImport(ctx context.Context, id int64) (Report, error) {
	return decode[Report](e.run(func(c *call) *C.footpath_error {
		return C.footpath_undo_import(c.engine, C.int64_t(id), progress, c.listen(ctx, nil), c.out())
	}))
}

// Observe stores all the events or none. The next query reflects them.
func (e *Engine) Observe(events ...Event) error {
	return errorOf(e.run(func(c *call) *C.footpath_error {
		first, array := lend[C.footpath_event](c, len(events))
		for at, event := range events {
			array[at] = C.footpath_event{
				size:     C.sizeof_footpath_event,
				bytes:    count(event.Bytes, "Bytes"),
				user:     c.optional(event.User),
				session:  c.optional(event.Session),
				item:     c.optional(event.Item),
				_type:    c.optional(event.Type),
				text:     c.optional(event.Text),
				weight:   C.double(event.Weight),
				quantity: C.double(event.Quantity),
				request:  c.optional(event.Request),
			}
			if event.Rating != nil {
				array[at].rating, array[at].has_rating = C.double(*event.Rating), 1
			}
			if !event.Time.IsZero() {
				array[at].time = C.int64_t(event.Time.UnixMilli())
			}
		}
		return C.footpath_observe(c.engine, first, C.size_t(len(events)))
	}))
}

// ObserveJSON does the same for a JSON list or JSON lines, with the keys that [Engine.Export] writes.
func (e *Engine) ObserveJSON(events string, options Options) (Report, error) {
	return decode[Report](e.run(func(c *call) *C.footpath_error {
		return C.footpath_observe_json(c.engine, c.text(events), c.json(options), c.out())
	}))
}

// Export writes events as JSON lines; with the option "user", all that is held on that user.
func (e *Engine) Export(ctx context.Context, w io.Writer, options Options) error {
	return errorOf(e.run(func(c *call) *C.footpath_error {
		return C.footpath_export(c.engine, c.json(options), sink, c.listen(ctx, w))
	}))
}

// Expire drops the events that the setting "retention_days" no longer covers.
func (e *Engine) Expire() (Report, error) {
	return decode[Report](e.run(func(c *call) *C.footpath_error {
		return C.footpath_expire(c.engine, c.out())
	}))
}

// VisitorID is the user id that the importer gives to this address and user agent.
func (e *Engine) VisitorID(address, userAgent string) (string, error) {
	return e.run(func(c *call) *C.footpath_error {
		return C.footpath_visitor_id(c.engine, c.text(address), c.optional(userAgent), c.out())
	})
}

// ItemID is the item id that the importer gives to this URL.
func (e *Engine) ItemID(url string) (string, error) {
	return e.run(func(c *call) *C.footpath_error {
		return C.footpath_item_id(c.engine, c.text(url), c.out())
	})
}
