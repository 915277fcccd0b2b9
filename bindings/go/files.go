package footpath

// #include <footpath.h>
import "C"

import "context"

// Findings are what [Check] found.
type Findings struct {
	Sound    bool     `json:"sound"`
	Problems []string `json:"problems"`
}

// Restore replaces the content of a database, which may be in use, damaged or missing, with a
// backup's, in one step.
func Restore(ctx context.Context, path, backup string, options Options) (Report, error) {
	return decode[Report](run(func(c *call) *C.footpath_error {
		return C.footpath_restore(c.text(path), c.text(backup), c.json(options), progress, c.listen(ctx, nil), c.out())
	}))
}

// Check verifies all that a database stores. Damage is no error.
func Check(ctx context.Context, path string, options Options) (Findings, error) {
	return decode[Findings](run(func(c *call) *C.footpath_error {
		return C.footpath_check(c.text(path), c.json(options), progress, c.listen(ctx, nil), c.out())
	}))
}
