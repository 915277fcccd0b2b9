package footpath_test

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"footpath.invalid/footpath"
)

// trained has three sessions that hold "a", two that hold "b", and one that holds "c".
func trained(t *testing.T) *footpath.Engine {
	engine, err := footpath.Open(filepath.Join(t.TempDir(), "test.db"), nil)
	want(t, err, nil)
	t.Cleanup(func() { engine.Close() })
	for at, item := range "ababca" {
		want(t, engine.Observe(footpath.Event{User: "112223"[at : at+1], Item: string(item)}), nil)
	}
	_, err = engine.Train(context.Background(), footpath.Options{"model": "popular"})
	want(t, err, nil)
	return engine
}

func want(t *testing.T, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got the error %v, want %v", err, target)
	}
}

func TestErrorsMatchTheirCode(t *testing.T) {
	engine := trained(t)
	want(t, engine.DropModel("absent"), footpath.ErrNotFound)
	_, err := engine.Configure(footpath.Options{"retention_days": make(chan int)})
	want(t, err, footpath.ErrInvalidArgument)
}

func TestATimeInTheWrongUnitIsRefused(t *testing.T) {
	engine := trained(t)
	for _, at := range []time.Time{time.UnixMilli(1709650800), time.Unix(0, 1709650800), time.Unix(1709650800000, 0)} {
		want(t, engine.Observe(footpath.Event{User: "1", Item: "a", Time: at}), footpath.ErrInvalidArgument)
	}
}

func TestAnExpiredContextGivesItsOwnError(t *testing.T) {
	ctx, cancel := context.WithTimeout(context.Background(), 0)
	defer cancel()
	_, err := trained(t).Train(ctx, nil)
	want(t, err, context.DeadlineExceeded)
}

func TestAWritersErrorStopsTheExport(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	want(t, trained(t).Export(context.Background(), writer, nil), io.ErrClosedPipe)
}

func TestAPanicInProgressCancelsAndReachesTheCaller(t *testing.T) {
	engine := trained(t)
	defer func() {
		cause := recover()
		if models, _ := engine.Models(); cause != "enough" || len(models) != 1 {
			t.Errorf("recovered %v, with the models %v", cause, models)
		}
	}()
	ctx := footpath.WithProgress(context.Background(), func(string, uint64, uint64) { panic("enough") })
	engine.Train(ctx, footpath.Options{"model": "pino"})
}

func TestClosingUnderRunningQueriesEndsThemWithAnError(t *testing.T) {
	engine := trained(t)
	var group sync.WaitGroup
	for worker := range 4 {
		group.Add(1)
		go func() {
			defer group.Done()
			for turn := 0; ; turn++ {
				hits, err := engine.Recommend(footpath.Query{User: "1"})
				if errors.Is(err, footpath.ErrClosed) {
					return
				}
				if len(hits) != 1 || hits[0].Item != "c" {
					t.Errorf("got %v, %v", hits, err)
					return
				}
				if worker == 0 && turn == 200 {
					engine.Close()
				}
			}
		}()
	}
	group.Wait()
}
