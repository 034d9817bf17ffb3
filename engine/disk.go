package engine

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// disk is what the caller's disk says about a request's paths. Links, Globs, More
// and Moved only add names to be judged, so false ones cannot make a verdict
// milder. The facts about losses can, and are the caller's word.
type disk struct {
	// Loses comes first, so that [Destroys] need not decode the rest.
	Loses bool `json:"loses,omitempty"`

	Links map[string]string   `json:"links,omitempty"` // link to target
	Globs map[string][]string `json:"globs,omitempty"` // glob to the first files that it takes in
	// More has the other files of a wide glob: by folder, their names joined by slashes.
	More  map[string]map[string]string `json:"more,omitempty"`
	Moved map[string]string            `json:"moved,omitempty"` // file or folder to its usual path
	// Spent is a path that could not be looked at in full.
	Spent string `json:"spent,omitempty"`

	// Top is that of the git repository, for a command that asks git for it.
	Top string `json:"top,omitempty"`

	// These are only there for a request that may destroy something.
	Project string            `json:"project,omitempty"` // with links followed, or noProject
	Home    string            `json:"home,omitempty"`    // with links followed, if that differs
	Targets map[string]target `json:"targets,omitempty"` // by lossKey, where only the disk can tell
}

// noProject is the project of a call that is made in the home folder, or one like it.
const noProject = "none"

// diskOf returns what Observe recorded. Facts that cannot be read count as cut short.
func diskOf(req *Request) *disk {
	d := &disk{}
	text := req.Meta[MetaDisk]
	if text != "" && json.Unmarshal([]byte(text), d) != nil {
		return &disk{Spent: req.Target()}
	}
	return d
}

// matches returns all the files that were recorded for a glob.
func (d *disk) matches(glob string) []string {
	all := slices.Clip(d.Globs[glob])
	more := d.More[glob]
	if more == nil {
		return all
	}
	for _, dir := range slices.Sorted(maps.Keys(more)) {
		for name := range strings.SplitSeq(more[dir], "/") {
			all = append(all, dir+name)
		}
	}
	return all
}

// recordIn puts the facts in a request's meta, if there are any.
func (d *disk) recordIn(meta map[string]string) {
	if len(d.Links)+len(d.Globs)+len(d.Moved) > 0 || d.Spent != "" || d.Project != "" || d.Top != "" {
		data, _ := json.Marshal(d) // Maps of strings always encode.
		meta[MetaDisk] = string(data)
	}
}
