package droid_test

import (
	"testing"

	"github.com/vanzik/vanzik/agents/agenttest"
	"github.com/vanzik/vanzik/agents/droid"
)

func TestConformance(t *testing.T) { agenttest.Run(t, droid.New()) }
