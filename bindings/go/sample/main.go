// Command sample learns from access logs, then follows one visitor: sample DATABASE LOG...
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"

	"footpath.invalid/footpath"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: sample DATABASE LOG...")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, database string, logs []string) error {
	engine, err := footpath.Open(database, nil)
	if err != nil {
		return err
	}
	defer engine.Close()

	report, err := engine.Import(ctx, logs, nil)
	if err != nil {
		return err
	}
	fmt.Printf("%.0f events\n", report["events"])
	if _, err := engine.Train(ctx, nil); err != nil {
		return err
	}

	first, err := engine.Recommend(footpath.Query{K: 1})
	if err != nil || len(first) == 0 {
		return err
	}
	if err := engine.Observe(footpath.Event{User: "u1", Item: first[0].Item}); err != nil {
		return err
	}
	fmt.Printf("After %s:\n", first[0].Item)
	hits, err := engine.Recommend(footpath.Query{User: "u1", K: 5})
	for _, hit := range hits {
		fmt.Printf("  %s\n", hit.Item)
	}
	return err
}
