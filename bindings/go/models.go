package footpath

// #include <footpath.h>
import "C"

import (
	"context"
	"io"
)

// Train fits a model and swaps it in. Its options are "model", "settings", "as", "update" and
// "types".
func (e *Engine) Train(ctx context.Context, options Options) (Report, error) {
	return decode[Report](e.run(func(c *call) *C.footpath_error {
		return C.footpath_train(c.engine, c.json(options), progress, c.listen(ctx, nil), c.out())
	}))
}

// Models lists the stored models, the last fitted last.
func (e *Engine) Models() ([]Report, error) {
	listing, err := decode[struct{ Models []Report }](e.run(func(c *call) *C.footpath_error {
		return C.footpath_models(c.engine, c.out())
	}))
	return listing.Models, err
}

// DropModel removes a stored model.
func (e *Engine) DropModel(model string) error {
	return errorOf(e.run(func(c *call) *C.footpath_error {
		return C.footpath_drop_model(c.engine, c.text(model))
	}))
}

// Clusters lists a model's groups of pages or users, and their quality.
func (e *Engine) Clusters(options Options) (Report, error) {
	return decode[Report](e.run(func(c *call) *C.footpath_error {
		return C.footpath_clusters(c.engine, c.json(options), c.out())
	}))
}

// Segment is the index in [Engine.Clusters] of a person's group, or -1. The query has "model", and
// "user" or "session".
func (e *Engine) Segment(query Options) (int, error) {
	answer, err := decode[struct{ Segment *int }](e.run(func(c *call) *C.footpath_error {
		return C.footpath_segment(c.engine, c.json(query), c.out())
	}))
	if answer.Segment == nil {
		return -1, err
	}
	return *answer.Segment, err
}

// Evaluate compares models on held-out sessions, and leaves the stored ones alone.
func (e *Engine) Evaluate(ctx context.Context, options Options) (Report, error) {
	return decode[Report](e.run(func(c *call) *C.footpath_error {
		return C.footpath_evaluate(c.engine, c.json(options), progress, c.listen(ctx, nil), c.out())
	}))
}

// Report writes one HTML page on the traffic, the paths and the models, and gives a summary.
func (e *Engine) Report(ctx context.Context, w io.Writer, options Options) (Report, error) {
	return decode[Report](e.run(func(c *call) *C.footpath_error {
		return C.footpath_report(c.engine, c.json(options), sink, progress, c.listen(ctx, w), c.out())
	}))
}
