package api

import (
	"time"

	"github.com/vanzik/vanzik/engine"
)

// Exception is one of the user's exceptions, as people are shown it.
type Exception struct {
	ID    string `json:"id"`
	Scope string `json:"scope"`
	// Allows words what passes, such as a command or a path.
	Allows string `json:"allows"`
	// Project is the folder of the one project in which it counts, if any.
	Project string    `json:"project,omitempty"`
	Until   time.Time `json:"until,omitzero"`
	File    string    `json:"file"`
	Line    int       `json:"line"`
}

// Proposal is the narrowest exceptions with which a held request would pass in its project.
type Proposal struct {
	// ID changes with what the exceptions allow.
	ID         string      `json:"id"`
	Exceptions []Exception `json:"exceptions"`
}

// ExceptionRequest asks for a [Proposal], or with Proposal set, accepts that one.
type ExceptionRequest struct {
	Request  engine.Request `json:"request"`
	Proposal string         `json:"proposal,omitempty"`
}

// Pause says until when holds pass. It is zero while they do not.
type Pause struct {
	Until time.Time `json:"until,omitzero"`
}
