package footpath

// #include <footpath.h>
import "C"

import (
	"context"
	"sync"
)

// Engine is an open database. Goroutines may share it.
type Engine struct {
	mutex   sync.Mutex
	pointer *C.footpath_engine // nil once closed
	running sync.WaitGroup
}

// Stats counts what a database holds.
type Stats struct {
	Events   int64 `json:"events"`
	Users    int64 `json:"users"`
	Items    int64 `json:"items"`
	Sessions int64 `json:"sessions"`
	// Vectors is nil if no item has a vector.
	Vectors *VectorStats `json:"vectors,omitempty"`
}

// VectorStats says how many items have a vector, and how many numbers each holds.
type VectorStats struct {
	Items int64 `json:"items"`
	Size  int   `json:"size"`
	// Model is nil for vectors that came with the items.
	Model *string `json:"model"`
}

// Open opens the database at path, or creates it.
func Open(path string, options Options) (*Engine, error) {
	var pointer *C.footpath_engine
	_, err := run(func(c *call) *C.footpath_error {
		return C.footpath_open(c.text(path), c.json(options), &pointer)
	})
	if err != nil {
		return nil, err
	}
	return &Engine{pointer: pointer}, nil
}

// Close waits for the calls that are running. Later ones return [ErrClosed].
func (e *Engine) Close() error {
	e.mutex.Lock()
	pointer := e.pointer
	e.pointer = nil
	e.mutex.Unlock()
	e.running.Wait()
	C.footpath_close(pointer)
	return nil
}

func (e *Engine) run(body func(c *call) *C.footpath_error) (string, error) {
	e.mutex.Lock()
	pointer := e.pointer
	if pointer == nil {
		e.mutex.Unlock()
		return "", ErrClosed
	}
	e.running.Add(1)
	e.mutex.Unlock()
	defer e.running.Done()
	return run(func(c *call) *C.footpath_error {
		c.engine = pointer
		return body(c)
	})
}

// Configure stores settings, and gives all that are in force. A nil value restores a default.
func (e *Engine) Configure(changes Options) (Report, error) {
	return decode[Report](e.run(func(c *call) *C.footpath_error {
		return C.footpath_configure(c.engine, c.json(changes), c.out())
	}))
}

// Warnings takes the warnings that no report has carried.
func (e *Engine) Warnings() ([]string, error) {
	return decode[[]string](e.run(func(c *call) *C.footpath_error {
		return C.footpath_warnings(c.engine, c.out())
	}))
}

// Stats counts the events, users, items and sessions.
func (e *Engine) Stats() (Stats, error) {
	return decode[Stats](e.run(func(c *call) *C.footpath_error {
		return C.footpath_stats(c.engine, c.out())
	}))
}

// Maintain does what is due, such as a fit. It is next to free when nothing is, so call it often.
func (e *Engine) Maintain(ctx context.Context) (Report, error) {
	return decode[Report](e.run(func(c *call) *C.footpath_error {
		return C.footpath_maintain(c.engine, progress, c.listen(ctx, nil), c.out())
	}))
}

// Backup copies the database, which may be in use, to a new file.
func (e *Engine) Backup(ctx context.Context, path string) error {
	return errorOf(e.run(func(c *call) *C.footpath_error {
		return C.footpath_backup(c.engine, c.text(path), progress, c.listen(ctx, nil))
	}))
}
