package footpath

// #include <footpath.h>
import "C"

// Experiment is an A/B test at a placement.
type Experiment struct {
	Placement string
	Arms      []Arm  // the first is the control
	Goal      string // "clicks", if empty, or "conversions"
}

// Arm is what some of an experiment's users get.
type Arm struct {
	Name string `json:"name"`
	// Query has keys as in JSON, such as "max_per". They stand in for fields that a [Query] leaves zero.
	Query Options `json:"query"`
}

// StartExperiment splits a placement's users among arms. Starting the same one again does nothing.
func (e *Engine) StartExperiment(name string, experiment Experiment) (Report, error) {
	definition := Options{"placement": experiment.Placement, "arms": experiment.Arms}
	if experiment.Goal != "" {
		definition["goal"] = experiment.Goal
	}
	return decode[Report](e.run(func(c *call) *C.footpath_error {
		return C.footpath_start_experiment(c.engine, c.text(name), c.json(definition), c.out())
	}))
}

// StopExperiment ends an experiment. Its results stay.
func (e *Engine) StopExperiment(name string) (Report, error) {
	return decode[Report](e.run(func(c *call) *C.footpath_error {
		return C.footpath_stop_experiment(c.engine, c.text(name), c.out())
	}))
}

// Results counts impressions, clicks and conversions by placement, or with the option "experiment",
// by arm.
func (e *Engine) Results(options Options) (Report, error) {
	return decode[Report](e.run(func(c *call) *C.footpath_error {
		return C.footpath_results(c.engine, c.json(options), c.out())
	}))
}
