// Package footpath is an embeddable personalization engine. It links the installed libfootpath,
// which pkg-config finds; footpath.h has the details of each call.
//
// A zero value always means the library's default.
package footpath

/*
#cgo pkg-config: footpath
#include <footpath.h>
*/
import "C"

import "context"

// Options are passed to the library as JSON, and may be nil. [Describe] lists them.
type Options = map[string]any

// Report is JSON from the library, with the keys that footpath.h documents.
type Report = map[string]any

// Version is the library's version, such as "1.1.0".
func Version() string { return C.GoString(C.footpath_version()) }

// Describe declares the stored settings and each call's options, with their defaults.
func Describe() (Report, error) {
	return decode[Report](run(func(c *call) *C.footpath_error { return C.footpath_describe(c.out()) }))
}

// Plugins lists the plugins with their settings, and the files that did not load.
func Plugins(options Options) (Report, error) {
	return decode[Report](run(func(c *call) *C.footpath_error {
		return C.footpath_plugins(c.json(options), c.out())
	}))
}

// CheckPlugin runs the behavioural suite on a plugin, inside this process.
func CheckPlugin(ctx context.Context, path string, options Options) (Report, error) {
	return decode[Report](run(func(c *call) *C.footpath_error {
		return C.footpath_check_plugin(c.text(path), c.json(options), progress, c.listen(ctx, nil), c.out())
	}))
}
